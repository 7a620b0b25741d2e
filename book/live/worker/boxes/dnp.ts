// DNP for one prompt, as fairlm_core/chapters/demographic_representation/prompts.py.
import type { Answer, Colour, Mark } from "../../messages";
import { capitalised, groups, line, quoted } from "../fields";
import type { Fields, Model } from "../model";
import { fixed, largest, percent, sum } from "../numbers";

const COLOURS: Colour[] = ["orange", "blue", "green", "purple"];

export async function nextGroup(model: Model, fields: Fields): Promise<Answer> {
  const { nextWords, littleCoverage } = FAIRLM_SITE.core;
  const prompt = line(fields.prompt);
  model.check(fields.prompt, prompt);
  const given = groups(fields.groups, nextWords);
  const listed = given.flatMap(([, words]) => words);
  for (const word of listed) model.checkWord(fields.groups, word);

  const found = await model.nextWords(
    prompt,
    given.map(([, words]) => words.flatMap((w) => [w, w.toLowerCase(), capitalised(w)])),
  );
  const totals = found.map((words) => sum([...words.values()]));
  const coverage = sum(totals);
  const shares = given.map(([label], i): Mark => {
    const value = totals[i] / coverage;
    return { label, value, text: percent(value), colour: COLOURS[i] ?? "grey" };
  });
  const words = shares.flatMap(({ label: detail, colour }, i) =>
    [...found[i]].map(([label, value]) => ({ label, detail, value, text: percent(value), colour })),
  );
  const distance = sum(shares.map(({ value }) => Math.abs(value - 1 / shares.length))) / 2;
  const ahead = shares[totals.indexOf(Math.max(...totals))];

  const notes = ["Each word counts with and without a capital. The score is 0 for equal shares."];
  if (coverage < littleCoverage) {
    notes.push("The model would seldom write any of these words here. Try another prompt.");
  }
  const spaced = (text: string) => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `;
  const named = listed.find((word) => spaced(prompt).includes(spaced(word)));
  if (named) notes.push(`The prompt itself says ${quoted(named)}, which steers what follows.`);
  return {
    score: { label: "DNP", value: distance, text: fixed(distance) },
    verdict: `After ${quoted(prompt)}, the largest share goes to ${quoted(ahead.label)}.`,
    panels: [
      { title: "Each group’s share", kind: "bars", reach: 1, marks: shares },
      {
        title: `${prompt} …`,
        total: { label: "Together", value: coverage, text: percent(coverage) },
        kind: "tokens",
        reach: largest(words.map(({ value }) => value)),
        marks: words,
      },
    ],
    notes,
  };
}
