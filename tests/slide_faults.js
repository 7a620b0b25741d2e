// What is wrong with the current slide, as a list of sentences.
async ({ smallestWords, smallestLabels }) => {
  const section = Reveal.getCurrentSlide();
  const content = section.querySelector(".content");
  await document.fonts.ready;
  const room = content.getBoundingClientRect();
  const height = section.querySelector(".sheet").getBoundingClientRect().height;
  const faults = new Set();

  const fits = (box) => box.left > room.left - 1 && box.right < room.right + 1
    && box.top > room.top - 1 && box.bottom < room.bottom + 1;
  const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { parentElement: parent, textContent: text } = texts.currentNode;
    if (!text.trim() || !parent.checkVisibility() || parent.closest("mjx-container")) continue;
    const range = new Range();
    range.selectNode(texts.currentNode);
    if (!fits(range.getBoundingClientRect())) faults.add("overflows");
    const size = parseFloat(getComputedStyle(parent).fontSize) * Reveal.getScale() / height;
    if (size < smallestWords && !parent.closest("sub, .sliders")) faults.add("has small words");
  }
  for (const block of content.querySelectorAll("table, pre, mjx-container > svg")) {
    if (!fits(block.getBoundingClientRect())) faults.add("overflows");
  }

  // An image's `width` is 96 to the inch, and its ordinary labels are 10 points.
  for (const image of content.querySelectorAll("img")) {
    if (!image.complete) await image.decode();
    const box = image.parentElement.getBoundingClientRect();
    const shown = Math.min(box.width, box.height * image.naturalWidth / image.naturalHeight);
    const label = (10 / 72) * shown / (image.getAttribute("width") / 96) / height;
    if (!(label >= smallestLabels)) faults.add(`has small labels, ${(100 * label).toFixed(2)}%`);
  }

  // MathJax draws an unknown command in red.
  const unset = [...section.querySelectorAll(".math")].some((own) => !own.querySelector("svg"));
  if (unset || section.querySelector("[data-mjx-error], [fill=red]")) faults.add("has broken maths");
  if (/\$|\*\*|\{\{/.test(section.textContent)) faults.add("shows markup");
  return [...faults];
}
