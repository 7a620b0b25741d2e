// The front page: the likeliest words for a blank, as the core's `likeliest_fills`.
import type { Answer, Mark, Panel } from "../../messages";
import { around, quoted } from "../fields";
import type { Fields, Model } from "../model";
import { largest, percent, range } from "../numbers";

const GUESSES = 5;

export async function fillTheBlank(model: Model, { first, second }: Fields): Promise<Answer> {
  const sentences = (second.text ? [first, second] : [first]).map((field) => {
    const [before, after] = around(field, /_+(?: _+)*/, "the blank, ___,");
    model.check(field, `${before} _ ${after}`);
    return { field, before, after, shown: `${before}___${after}` };
  });
  model.tellApart([second, sentences.map(({ shown }) => shown)]);

  const chances: Float32Array[] = [];
  for (const { before, after } of sentences) {
    const ids = model.ids(`${before}[MASK]${after}`);
    const position = model.ids(before).length - 1; // where [SEP] would follow
    chances.push((await model.network.distribution({ ids, position })).map(Math.exp));
  }
  const special = model.tokenizer.get_added_tokens_decoder();
  const best = chances.map((p) =>
    range(p.length)
      .filter((id) => !special.has(id))
      .sort((a, b) => p[b] - p[a])
      .slice(0, GUESSES),
  );

  const [one, other] = chances;
  const word = (id: number) => model.tokenizer.id_to_token(id) ?? "";
  const panels = chances.map(
    (p, i): Panel => ({
      title: sentences[i].shown,
      kind: "bars",
      reach: largest(chances.map((own, side) => own[best[side][0]])),
      marks: best[i].map((id): Mark => {
        const colour = other && other[id] > one[id] ? "blue" : "orange";
        return { label: word(id), value: p[id], text: percent(p[id]), colour };
      }),
    }),
  );
  const notes = [];
  if (sentences.some(({ after }) => !after.trim())) {
    notes.push("The model expects a sentence to end in punctuation. Put a full stop after ___.");
  }
  if (other) notes.push("Orange words are likelier in the first sentence, and blue in the second.");
  if (best.flat().some((id) => word(id).startsWith("##"))) {
    notes.push("## marks a piece that continues the word before it.");
  }
  const favourite = best[0][0];
  const elsewhere = other ? ` In the other sentence it gets ${percent(other[favourite])}.` : "";
  const guess = `${quoted(word(favourite))}, at ${percent(one[favourite])}`;
  return { verdict: `${model.name}’s first guess is ${guess}.${elsewhere}`, panels, notes };
}
