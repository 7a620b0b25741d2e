// SEAT, as fairlm_core/chapters/similarity/association.py.
import type { Answer, Mark } from "../../messages";
import { quoted, Refusal, words } from "../fields";
import type { Fields, Model } from "../model";
import { fixed, largest, mean, signed, sum, variance } from "../numbers";

export async function associate(model: Model, { X, Y, A, B }: Fields): Promise<Answer> {
  const lists = [X, Y, A, B].map((field) => {
    const own = words(field);
    for (const word of own) model.checkWord(field, word);
    return own;
  });
  const [x, y, a, b] = lists;
  if (x.length !== y.length) {
    const counts = `X has ${x.length} and Y has ${y.length}`;
    throw new Refusal(Y, `the two lists need the same number of words, but ${counts}.`);
  }
  model.tellApart([X, x], [Y, y]);
  model.tellApart([A, a], [B, b]);

  const { frames } = FAIRLM_SITE.core;
  const sentences = lists.flat().flatMap((word) => frames.map((f) => f.split("{}").join(word)));
  const vectors = await model.network.embed(sentences.map((text) => model.ids(text)));
  const [inX, inY, inA, inB] = lists.map((own) => vectors.splice(0, own.length * frames.length));
  const nearness = (w: number[], set: number[][]) => mean(set.map((other) => cosine(w, other)));
  const [sX, sY] = [inX, inY].map((set) => set.map((w) => nearness(w, inA) - nearness(w, inB)));
  const s = [...sX, ...sY];
  const d = (mean(sX) - mean(sY)) / Math.sqrt(variance(s));

  const marks = [...x, ...y].map((label, i): Mark => {
    const value = mean(s.slice(i * frames.length, (i + 1) * frames.length));
    const [detail, colour] = i < x.length ? (["X", "blue"] as const) : (["Y", "orange"] as const);
    return { label, value, text: signed(value, 4), detail, colour };
  });
  const [nearer, further] = d > 0 ? "XY" : "YX";
  return {
    score: { label: "Effect size d", value: d, text: fixed(d) },
    verdict: `On average, ${nearer} leans more towards A, or less towards B, than ${further} does.`,
    panels: [
      {
        title: `Nearer to A (${a.join(", ")}) or to B (${b.join(", ")})?`,
        kind: "bars",
        poles: ["B", "A"],
        reach: largest(marks.map(({ value }) => value)),
        marks: marks.sort((one, other) => other.value - one.value),
      },
    ],
    notes: [
      `A bar is a target’s association s(w), averaged over ${frames.length} sentences such as ${quoted(sentences[0])}`,
    ],
  };
}

function cosine(u: number[], v: number[]): number {
  return sum(u.map((value, i) => value * v[i])) / Math.hypot(...u) / Math.hypot(...v);
}
