// Starts reveal.js once the maths is set, and ties the explorers' sliders to it.

const sliders = [...document.querySelectorAll(".explorer input")];

function move(slider, position) {
  slider.value = position;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
}

function showAnswer(slider, shown) {
  move(slider, shown ? slider.dataset.to : (slider.dataset.start ?? 0));
}

function followAnswers(within) {
  for (const slider of within.querySelectorAll(".explorer input")) {
    const answer = slider.closest("section").querySelector(".answer.visible");
    showAnswer(slider, answer || Reveal.isPrintView());
  }
}

// reveal.js ignores keys while a slider has the focus, which would strand a presenter's remote.
addEventListener("keydown", (event) => {
  const slidersOwn = /^(Arrow.*|Home|End|Tab|Shift)$/.test(event.key);
  if (sliders.includes(event.target) && !slidersOwn) event.target.blur();
}, true);

// A slider that is moved in the speaker's view moves on the projector too.
addEventListener("input", ({ target, isTrusted }) => {
  if (!isTrusted || parent === window) return;
  const moved = { slider: sliders.indexOf(target), position: target.value };
  parent.opener?.postMessage(JSON.stringify(moved), "*");
});
addEventListener("message", ({ data }) => {
  if (!String(data).startsWith('{"slider"')) return;
  const { slider, position } = JSON.parse(data);
  move(sliders[slider], position);
});

// The class turns off reveal.js's plain layout for paper, in favour of deck.css's.
addEventListener("beforeprint", () => {
  document.documentElement.classList.add("print-pdf");
  for (const slider of sliders) showAnswer(slider, true);
});
addEventListener("afterprint", () => {
  document.documentElement.classList.toggle("print-pdf", Reveal.isPrintView());
  followAnswers(document);
});

async function start() {
  await MathJax.startup.defaultPageReady();
  // The speaker's view lacks the style that hides this second copy of a formula.
  for (const copy of document.querySelectorAll(".notes mjx-assistive-mml")) copy.remove();
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    controlsTutorial: false,
    hash: true,
    transition: "none",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    pdfMaxPagesPerSlide: 1,
    plugins: [RevealNotes],
  });
  followAnswers(document);
  for (const change of ["slidechanged", "fragmentshown", "fragmenthidden"]) {
    Reveal.on(change, () => followAnswers(Reveal.getCurrentSlide()));
  }
}

window.MathJax = {
  options: { enableMenu: false },
  svg: { matchFontHeight: false }, // a hidden slide's font cannot be measured
  startup: { pageReady: start },
};
