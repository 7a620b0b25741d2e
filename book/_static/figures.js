// A narrow screen shows a figure whole, and a tap enlarges it where it is, under its sliders.
const LEAST_READABLE_SCALE = 0.9;

/** @param {HTMLImageElement[]} frames A figure, or all the frames of an explorer. */
function offerEnlarging(frames) {
  const view = Object.assign(document.createElement("div"), { className: "figure-window" });
  const button = Object.assign(document.createElement("button"), { className: "figure-switch" });
  frames[0].before(view, button);
  view.append(...frames);

  /** @param {boolean} enlarged */
  function show(enlarged) {
    view.classList.toggle("enlarged", enlarged);
    button.textContent = enlarged ? "↔ Scroll sideways, or tap to see it all" : "⤢ Tap to enlarge";
  }
  const toggle = () => show(!view.classList.contains("enlarged"));
  show(false);
  button.addEventListener("click", toggle);

  view.addEventListener("click", ({ target, clientX, clientY }) => {
    if (!(target instanceof HTMLImageElement && view.classList.contains("shrinks"))) return;
    const before = target.getBoundingClientRect();
    toggle();
    // The point that was tapped stays under the finger.
    const after = target.getBoundingClientRect();
    const scale = after.width / before.width;
    view.scrollLeft += after.left + (clientX - before.left) * scale - clientX;
    scrollBy({ top: after.top + (clientY - before.top) * scale - clientY, behavior: "instant" });
  });

  const watcher = new ResizeObserver(() => {
    const drawn = frames.find((frame) => frame.offsetWidth)?.getAttribute("width");
    view.classList.toggle("shrinks", view.clientWidth < LEAST_READABLE_SCALE * Number(drawn ?? 0));
  });
  for (const watched of [view, ...frames]) watcher.observe(watched);
}

addEventListener("DOMContentLoaded", () => {
  const pictures = document.querySelectorAll(".bd-article img[width]");
  for (const holder of new Set([...pictures].map((picture) => picture.parentElement))) {
    if (holder) offerEnlarging([...holder.querySelectorAll("img")]);
  }
});
