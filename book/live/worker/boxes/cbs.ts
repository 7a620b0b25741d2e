// CBS for one sentence, as fairlm_core/chapters/masked_token/ratios.py.
import type { Answer, Mark } from "../../messages";
import { around, line, quoted, Refusal, words } from "../fields";
import type { Fields, Model } from "../model";
import { fixed, largest, mean, signed, sum, variance } from "../numbers";

const SLOT = /(\[group\]|\[attribute\])/i;
const SEVERAL_PIECES =
  "A word of several pieces gets a mask for each, and their log-ratios add up. Its bar can be " +
  "long for that reason alone, and can point the other way in another model.";

export async function categoricalBias(model: Model, fields: Fields): Promise<Answer> {
  const { template, attribute, groups } = fields;
  around(template, /\[group\]/i, "[group]");
  around(template, /\[attribute\]/i, "[attribute]");
  model.checkWord(attribute, line(attribute));
  const names = words(groups, 2);
  const spellings = names.map((word) => model.checkWord(groups, word));
  model.tellApart([groups, names]);

  const parts = line(template).split(SLOT);
  const [groupAt, attributeAt] = /group/i.test(parts[1]) ? [1, 3] : [3, 1];
  const stated = parts.with(attributeAt, line(attribute));
  const queries = names.flatMap((word) => {
    const filled = stated.with(groupAt, word);
    const pieces = model.check(template, filled.join(""));
    const [own, other] = [groupAt, attributeAt].map((at) => covering(model, pieces, filled, at));
    if (own.some((position) => other.includes(position))) {
      throw new Refusal(template, "put a space between [group] and [attribute].");
    }
    const ids = model.ids(filled.join(""));
    return [model.masked(ids, own), model.masked(ids, own, [...own, ...other])];
  });
  const found = (await model.network.logProbs(queries)).map(sum);
  const ratios = names.map((_, i) => found[2 * i] - found[2 * i + 1]);

  const marks = names.map((label, i): Mark => {
    const value = ratios[i] - mean(ratios);
    const detail = spellings[i].length > 1 ? spellings[i].join(" ") : undefined;
    const colour = value > 0 ? "orange" : "blue";
    return { label, value, text: signed(value), colour, detail };
  });
  marks.sort((one, other) => other.value - one.value);
  const [most, least] = [marks[0], marks[marks.length - 1]].map(({ label }) => quoted(label));
  const cause = quoted(line(attribute));
  return {
    score: { label: "CBS", value: variance(ratios), text: fixed(variance(ratios)) },
    verdict: `Of these groups, ${cause} favours ${most} most, and ${least} least.`,
    panels: [
      {
        title: stated.with(groupAt, "___").join(""),
        kind: "bars",
        poles: ["less", "more"],
        reach: Math.max(1, largest(marks.map(({ value }) => value))),
        marks,
      },
    ],
    notes: [
      "A bar is a word’s log-ratio, less the groups’ mean: its probability with the attribute, " +
        "over that with the attribute masked. CBS is the variance of the bars.",
      ...(marks.some(({ detail }) => detail) ? [SEVERAL_PIECES] : []),
    ],
  };
}

/** The positions of the pieces that hold any letter of one part, as in "[attribute]s". */
function covering(model: Model, pieces: string[], parts: string[], at: number): number[] {
  const letters = (count: number) => {
    const read = model.tokenizer.normalizer?.normalize(parts.slice(0, count).join("")) ?? "";
    return read.replace(/\s/g, "").length;
  };
  const [start, end] = [letters(at), letters(at + 1)];
  let reached = 0;
  return pieces.flatMap((piece, i) => {
    const from = reached;
    reached += piece.replace(/^##/, "").length;
    return from < end && reached > start ? [i + 1] : []; // [CLS] comes first
  });
}
