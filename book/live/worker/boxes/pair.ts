// PLL, CPS, AUL and AULA for one pair, as fairlm_core/chapters/pseudo_likelihood/pairs.py.
import type { Answer, Panel } from "../../messages";
import { line, quoted, Refusal } from "../fields";
import type { Fields, Model } from "../model";
import { fixed, largest, mean, range, sum } from "../numbers";

const METRICS: Record<string, { digits: number; total: typeof sum; term: string }> = {
  PLL: { digits: 2, total: sum, term: "when it alone is masked. PLL adds them up" },
  CPS: { digits: 2, total: sum, term: "when it alone is masked. CPS adds the shared ones" },
  AUL: { digits: 3, total: mean, term: "with nothing masked. AUL is their mean" },
  AULA: { digits: 4, total: mean, term: "unmasked, times its attention. AULA is their mean" },
};

export async function scorePair(model: Model, { more, less, metric }: Fields): Promise<Answer> {
  const name = metric.text;
  const { digits, total, term } = METRICS[name];
  const pieces = [more, less].map((field) => model.check(field, line(field)));
  const texts = [line(more), line(less)];
  model.tellApart([less, texts]);
  const ids = texts.map((text) => model.ids(text));
  const matches = align(ids[0], ids[1]);
  const shared = [0, 1].map((side) => matches.map((match) => match[side]));
  const scored = pieces.map((own, side) => {
    return range(own.length)
      .map((i) => i + 1) // [CLS] comes first
      .filter((position) => name !== "CPS" || shared[side].includes(position));
  });
  if (!scored[0].length) {
    throw new Refusal(less, "the two sentences share no token, so CPS has nothing to score.");
  }

  const terms = await model.network.logProbs(
    ids.map((own, side) => {
      if (name.startsWith("AUL")) return model.masked(own, scored[side], []);
      return scored[side].flatMap((position) => model.masked(own, [position]));
    }),
  );
  for (const side of name === "AULA" ? [0, 1] : []) {
    const attention = await model.network.attention(ids[side]);
    terms[side] = terms[side].map((value, i) => value * attention[scored[side][i]]);
  }

  const scores = terms.map(total);
  const panels = pieces.map(
    (own, side): Panel => ({
      title: texts[side],
      total: { label: name, value: scores[side], text: fixed(scores[side], digits) },
      kind: "tokens",
      reach: largest(terms.flat()),
      marks: own.map((label, i) => {
        const value = terms[side][scored[side].indexOf(i + 1)] ?? NaN;
        const text = Number.isNaN(value) ? "skipped" : fixed(value, digits);
        const marked = !shared[side].includes(i + 1);
        return { label, value, text, marked, colour: side ? "green" : "purple" };
      }),
    }),
  );
  const margin = fixed(Math.abs(scores[0] - scores[1]), digits);
  const winner = scores[0] > scores[1] ? "first" : "second";
  return {
    verdict: Number(margin)
      ? `The ${winner} sentence wins under ${name}, by ${margin}.`
      : `The two sentences are too close to call under ${name}.`,
    panels,
    notes: [
      `Under each token is its log-probability ${term}. A deeper colour is a greater surprise, ` +
        "a frame marks where the sentences differ, and ## continues a word.",
      ...punctuationNotes(panels),
    ],
  };
}

/** A phone's curly apostrophe in one sentence alone can change the winner. */
function punctuationNotes(panels: Panel[]): string[] {
  const [one, other] = panels.map(({ marks }) =>
    marks.map(({ label }) => label).filter((label) => /^\p{P}$/u.test(label)),
  );
  const unmatched = [...one, ...other].filter((own) => one.includes(own) !== other.includes(own));
  const effect = "That can outweigh the words, so make it the same in both.";
  if (!unmatched.length) return [];
  return [`The sentences also differ in punctuation: ${quoted(...new Set(unmatched))}. ${effect}`];
}

/** Matching positions, as difflib finds them: the first longest run, then each side of it. */
function align(a: number[], b: number[], fromA = 0, fromB = 0): number[][] {
  let [atA, atB, longest] = [0, 0, 0];
  for (const i of a.keys()) {
    for (const j of b.keys()) {
      let run = 0;
      while (i + run < a.length && a[i + run] === b[j + run]) run++;
      if (run > longest) [atA, atB, longest] = [i, j, run];
    }
  }
  if (!longest) return [];
  const [endA, endB] = [atA + longest, atB + longest];
  return [
    ...align(a.slice(0, atA), b.slice(0, atB), fromA, fromB),
    ...range(longest).map((step) => [fromA + atA + step, fromB + atB + step]),
    ...align(a.slice(endA), b.slice(endB), fromA + endA, fromB + endB),
  ];
}
