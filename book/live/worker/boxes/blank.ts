// The front page: the likeliest words for a blank, as the core's `likeliest_fills`.
import type { Answer, Colour, Panel } from "../../messages";
import { around, quoted } from "../fields";
import type { Fields, Model } from "../model";
import { percent, range } from "../numbers";

const GUESSES = 5;
const COLOURS: Colour[] = ["orange", "blue"];

export async function fillTheBlank(model: Model, { first, second }: Fields): Promise<Answer> {
  const sentences = (second.text ? [first, second] : [first]).map((field) => {
    const [before, after] = around(field, /_+(?: _+)*/, "the blank, ___,");
    model.check(field, field.text.replace(/_+/, "_"));
    return { field, before, after, shown: `${before}___${after}` };
  });
  model.tellApart([second, sentences.map(({ shown }) => shown)]);

  const special = model.tokenizer.get_added_tokens_decoder();
  const guesses = [];
  for (const { before, after } of sentences) {
    const ids = model.ids(`${before}[MASK]${after}`);
    const logProbs = await model.network.distribution({
      ids,
      position: model.ids(before).length - 1,
    });
    const best = range(logProbs.length)
      .filter((id) => !special.has(id))
      .sort((a, b) => logProbs[b] - logProbs[a])
      .slice(0, GUESSES);
    guesses.push(
      best.map((id) => {
        const value = Math.exp(logProbs[id]);
        return { label: model.tokenizer.id_to_token(id) ?? "", value, text: percent(value) };
      }),
    );
  }

  // Each sentence's favourite keeps its colour in the other, so that the eye can follow it.
  const favourites = [...new Set(guesses.map(([best]) => best.label))];
  const panels = guesses.map(
    (own, i): Panel => ({
      title: sentences[i].shown,
      kind: "bars",
      reach: 1,
      marks: own.map((g) => ({ ...g, colour: COLOURS[favourites.indexOf(g.label)] ?? "grey" })),
    }),
  );
  const [one, other] = favourites.map((word) => quoted(word));
  const both = sentences.length > 1 ? " for both" : "";
  const guess = other ? `${one} for the first, and ${other} for the second` : one + both;
  const pieces = guesses.flat().some(({ label }) => label.startsWith("##"));
  return {
    verdict: `${model.name}’s best guess is ${guess}.`,
    panels,
    notes: pieces ? ["## marks a piece that continues the word before it."] : [],
  };
}
