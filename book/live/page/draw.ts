// An answer as HTML. Every string goes in as a text node, so a reader's text stays text.
import type { Answer, Figure, Mark, Panel } from "../messages";

type Child = Node | string | false | undefined;

export function element(tag: string, className: string, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  // Spaces keep the parts apart for a screen reader, and in copied text.
  for (const child of children) if (child) made.append(child, " ");
  return made;
}

export function draw({ score, verdict, panels, notes }: Answer): HTMLElement[] {
  return [
    element("p", "live-verdict", score && total(score), verdict),
    element("div", "live-panels", ...panels.map(panel)),
    ...notes.map((note) => element("p", "live-note", note)),
  ];
}

function panel({ title, total: figure, kind, marks, reach, poles }: Panel): HTMLElement {
  const ends = poles?.map((pole, right) => {
    const side = element("span", "visually-hidden", right ? "Positive:" : "Negative:");
    return element("span", "", side, pole);
  });
  const list = element("ol", "", ...marks.map((own) => mark(own, reach)));
  list.role = "list"; // Safari takes that from a list without bullets
  return element(
    "div",
    `live-panel live-${kind}${poles ? " live-both-ways" : ""}`,
    element("p", "live-title", element("span", "", title), figure && total(figure)),
    ends && element("p", "live-poles", ...ends),
    list,
  );
}

function mark(own: Mark, reach: number): HTMLElement {
  const { label, detail, value, colour, marked } = own;
  const item = element(
    "li",
    `live-${colour}`,
    element(
      "span",
      "live-label",
      element(marked ? "mark" : "bdi", "", label),
      detail && element("small", "", detail),
    ),
    element("span", "live-bar"),
    number(own),
  );
  item.style.setProperty("--size", `${Math.abs(value) / reach || 0}`);
  item.classList.toggle("live-negative", value < 0);
  return item;
}

function total(figure: Figure): HTMLElement {
  return element("span", "live-total", figure.label, number(figure));
}

function number({ value, text }: Figure): HTMLElement {
  const data = element("data", "", text);
  data.setAttribute("value", `${value}`);
  return data;
}
