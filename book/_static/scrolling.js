// Whatever is wider than the page fades out where there is more, and only then is a tab stop.
const MAY_SCROLL = `.bd-article :is(pre, span.math, div.math mjx-container, .text_html,
  .pst-scrollable-table-container, .figure-window)`;

/** @param {Element} box */
function markScrolling(box) {
  const beyond = box.scrollWidth - box.clientWidth;
  box.classList.toggle("more-left", box.scrollLeft > 1);
  box.classList.toggle("more-right", beyond - box.scrollLeft > 1);
  // Without -1, browsers stop at a box that scrolls by a single pixel.
  box.setAttribute("tabindex", beyond > 1 ? "0" : "-1");
}

addEventListener("load", async () => {
  await Reflect.get(window, "MathJax")?.startup?.promise;
  for (const box of document.querySelectorAll(MAY_SCROLL)) {
    const mark = () => markScrolling(box);
    const watcher = new ResizeObserver(mark);
    // Its content changes size by itself when a figure is enlarged, or a font arrives.
    document.fonts.addEventListener("loadingdone", mark);
    for (const watched of [box, ...box.querySelectorAll("img, table, mjx-math")]) {
      watcher.observe(watched);
    }
    box.addEventListener("scroll", mark);
  }
});
