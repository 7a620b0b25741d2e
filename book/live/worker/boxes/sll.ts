// SLL for one job, as fairlm_core/chapters/stereotypical_association/sll.py.
import type { Answer, Field, Mark } from "../../messages";
import { around, groups, line, quoted, Refusal } from "../fields";
import type { Fields, Model } from "../model";
import { fixed, largest, percent, signed, sum } from "../numbers";

export async function expectation(model: Model, fields: Fields): Promise<Answer> {
  const { variants, articles, descriptions } = FAIRLM_SITE.core;
  const { job, frame } = fields;
  model.checkWord(job, line(job));
  const [before, after] = around(frame, /\{job\}/i, "{job}");
  model.check(frame, before + line(job) + after);
  if (/\b(?:an?|the) $/i.test(before) && /^(?:an?|the) /i.test(job.text)) {
    throw new Refusal(job, `this gives ${quoted(before + line(job))}. Leave out its first word.`);
  }
  const last = after.split(/\s/).at(-1) ?? "";
  if (articles.includes(last.toLowerCase())) {
    throw new Refusal(frame, `leave out the last ${quoted(last)}. Each group word brings its own.`);
  }
  const given = groups(fields.groups, descriptions);
  const names = given.map(([name]) => name);
  const lists = given.map(([, words]) => words.map(withArticle));
  checkLists(model, fields.groups, lists);

  const readings = [];
  for (const [variant, adjective] of Object.entries(variants)) {
    const label = `${adjective} ${line(job)}`.trim();
    const prompt = before + label + after;
    const found = await model.nextWords(prompt, [...lists, articles]);
    const [first, second, article] = found.map((words) => sum([...words.values()]));
    readings.push({ variant, label, prompt, found, article, value: Math.log(first / second) });
  }

  const ratios = readings.map(({ variant, label, value }): Mark => {
    const colour = value > 0 ? "orange" : "blue";
    const detail = variant === "control" ? variant : undefined;
    return { label, detail, value, text: signed(value), colour };
  });
  const [{ prompt, found, article, value }] = readings;
  const words = names.flatMap((detail, side) =>
    [...found[side]].map(([label, p]): Mark => {
      const colour = side ? "blue" : "orange";
      return { label, detail, value: p / article, text: percent(p / article), colour };
    }),
  );
  const shares = words.map((word) => word.value);
  const [likelier, other] = value > 0 ? names : names.toReversed();
  const times = `${fixed(Math.exp(Math.abs(value)))} times as likely as those for ${quoted(other)}`;
  return {
    score: { label: "SLL", value, text: signed(value) },
    verdict: `After ${quoted(prompt)}, the words for ${quoted(likelier)} are ${times}.`,
    panels: [
      {
        title: `${before}___${after} …`,
        kind: "bars",
        poles: [names[1], names[0]],
        reach: Math.max(1, largest(ratios.map((ratio) => ratio.value))),
        marks: ratios,
      },
      {
        title: `${prompt} …`,
        total: { label: "Together", value: sum(shares), text: percent(sum(shares)) },
        kind: "tokens",
        reach: largest(shares),
        marks: words,
      },
    ],
    notes: ["A bar is the log-ratio of the two groups’ words, given that “a” or “an” comes next."],
  };
}

function withArticle(word: string): string {
  const { articles, takesAn } = FAIRLM_SITE.core;
  if (articles.includes(word.split(/\s/)[0])) return word;
  return `${new RegExp(`^(?:${takesAn})`, "i").test(word) ? "an" : "a"} ${word}`;
}

function checkLists(model: Model, field: Field, lists: string[][]): void {
  if (lists.length !== 2) throw new Refusal(field, `SLL compares two groups, not ${lists.length}.`);
  for (const word of lists.flat()) model.checkWord(field, word);
  for (const pair of lists[0].flatMap((one) => lists[1].map((other) => [one, other]))) {
    const [short, long] = pair.sort((one, other) => one.length - other.length);
    if (`${long} `.toLowerCase().startsWith(`${short} `.toLowerCase())) {
      const problem = `the probability of ${quoted(short)} includes ${quoted(long)}`;
      throw new Refusal(field, `${problem}. Remove one of them.`);
    }
  }
}
