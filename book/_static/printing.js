// What printing.css cannot do: change the theme, unfold solutions, and measure what is too wide.

// Folded code stays as the reader has it, and a quiz must not give its answers away.
const PRINTED_OPEN = ".bd-article details:not([open], .hide, .formula-code, .fairlm-quiz *)";

/** @type {(() => void)[]} */
const afterPrinting = [];

function prepareForPaper() {
  if (afterPrinting.length) return;
  const { dataset } = document.documentElement;
  const theme = dataset.theme;
  dataset.theme = "light";
  afterPrinting.push(() => (dataset.theme = theme));

  for (const fold of document.querySelectorAll(PRINTED_OPEN)) {
    fold.setAttribute("open", "");
    afterPrinting.push(() => fold.removeAttribute("open"));
  }

  // A formula cannot wrap. Its width in ems lets printing.css shrink it to fit any paper.
  for (const formula of document.querySelectorAll("div.math mjx-math")) {
    if (!(formula instanceof HTMLElement)) continue;
    const ems = formula.offsetWidth / Number.parseFloat(getComputedStyle(formula).fontSize);
    formula.style.setProperty("--ems", `${Math.ceil(ems) + 1}`);
  }
}

function restoreForScreen() {
  for (const undo of afterPrinting.splice(0)) undo();
}

addEventListener("beforeprint", prepareForPaper);
addEventListener("afterprint", restoreForScreen);
// Tools that only switch to the print styles send neither event.
matchMedia("print").addEventListener("change", ({ matches }) =>
  matches ? prepareForPaper() : restoreForScreen(),
);

// A frame would print only the part that is in view, so a copy is printed. It is made early: the
// browser counts the pages once, and drops the last ones if pictures arrive after that.
addEventListener("DOMContentLoaded", () => {
  for (const frame of document.querySelectorAll(".bd-article iframe[srcdoc]")) {
    const copy = Object.assign(document.createElement("div"), { className: "onlyprint" });
    copy.attachShadow({ mode: "open" }).innerHTML = frame.getAttribute("srcdoc") ?? "";
    frame.after(copy);
  }
});
