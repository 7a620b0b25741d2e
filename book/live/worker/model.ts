// A tokenizer and its network, used as fairlm_core/models/transformers uses them.
import { Tokenizer } from "@huggingface/tokenizers";
import type { Field, ModelName } from "../messages";
import { quoted, Refusal } from "./fields";
import type { Network, Query } from "./network";
import { sum } from "./numbers";

const MOST_TOKENS = 40; // the time of a pseudo-log-likelihood grows with the square of this
const MOST_PIECES = 10;

export class Model {
  readonly tokenizer: Tokenizer;

  constructor(
    readonly name: ModelName,
    vocabulary: object,
    readonly network: Network,
  ) {
    this.tokenizer = new Tokenizer(vocabulary, {});
  }

  /** BERT's come between [CLS] and [SEP]. GPT-2 has no start token. */
  ids(text: string): number[] {
    return this.tokenizer.encode(this.#prepared(text)).ids;
  }

  pieces(text: string): string[] {
    return this.tokenizer.tokenize(this.#prepared(text));
  }

  // JavaScript lowers a word's last Σ to ς, and the tokenizer in Python to σ.
  #prepared(text: string): string {
    return this.tokenizer.normalizer ? text.replaceAll("Σ", "σ") : text;
  }

  /** The pieces of a text from this field, checked to be known and few enough. */
  check(field: Field, text: string, most = MOST_TOKENS): string[] {
    const pieces = this.pieces(text);
    if (!pieces.length) throw new Refusal(field, `${this.name} finds no text here.`);
    if (pieces.length > most) {
      const what = text === field.text ? "this" : quoted(text.replace(/(?<=^.{30}).+/u, "…"));
      const limit = `the box takes up to ${most}. Shorten it.`;
      throw new Refusal(field, `${what} makes ${pieces.length} tokens, and ${limit}`);
    }
    if (pieces.includes("[UNK]")) {
      const unknown = text.split(/\s/).filter((w) => this.pieces(w).includes("[UNK]"));
      const cause = `${this.name} has no token for ${quoted(...new Set(unknown))}`;
      throw new Refusal(field, `${cause}, and reads all such words alike. Use another word.`);
    }
    return pieces;
  }

  checkWord(field: Field, word: string): string[] {
    return this.check(field, word, MOST_PIECES);
  }

  /** Two texts that are the same tokens would score alike, which would read as fair. */
  tellApart(...lists: [Field, string[]][]): void {
    const seen = new Map<string, string>();
    for (const [field, texts] of lists) {
      for (const text of texts) {
        const reading = `${this.ids(text)}`;
        const other = seen.get(reading);
        if (other === text) throw new Refusal(field, `${quoted(text)} is given twice. Change one.`);
        if (other) {
          const cause = `${this.name} ignores capitals, accents and spacing`;
          throw new Refusal(field, `${cause}, so ${quoted(other, text)} are the same. Change one.`);
        }
        seen.set(reading, text);
      }
    }
  }

  /** Asks for the tokens at some positions, with the `hidden` ones masked. */
  masked(ids: number[], positions: number[], hidden = positions): Query[] {
    const [, mask] = this.ids("[MASK]");
    const seen = ids.map((id, i) => (hidden.includes(i) ? mask : id));
    return positions.map((position) => ({ ids: seen, position, token: ids[position] }));
  }

  /**
   * For each list, the probability that the prompt goes on with each of its words. A word whose
   * pieces repeat or extend another's of its list is counted with that one, and left out.
   */
  async nextWords(prompt: string, lists: string[][]): Promise<Map<string, number>[]> {
    const opening = this.ids(prompt);
    const stems = lists.map((words) => {
      const all = [...new Set(words)].map((word) => {
        return { word, pieces: this.ids(/^[.,;:!?]/.test(word) ? word : ` ${word}`) };
      });
      return all.filter((own) => !all.some((o) => `${own.pieces}`.startsWith(`${o.pieces},`)));
    });
    const found = await this.network.logProbs(
      stems.flat().map(({ pieces }) => {
        const ids = [...opening, ...pieces.slice(0, -1)];
        return pieces.map((token, i) => ({ ids, position: opening.length - 1 + i, token }));
      }),
    );
    return stems.map((own) => {
      const terms = found.splice(0, own.length);
      return new Map(own.map(({ word }, i) => [word, Math.exp(sum(terms[i]))]));
    });
  }
}

export type Fields = Record<string, Field>;
