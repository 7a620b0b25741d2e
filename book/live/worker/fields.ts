// Reads what was typed, and says what is wrong with it in the words of the box's own labels.
import type { Field, Groups } from "../messages";

const MOST_WORDS = 12;
const MOST_GROUPS = 6;

export class Refusal extends Error {
  constructor(
    readonly field: Field,
    problem: string,
  ) {
    super(`${field.label}: ${problem}`);
  }
}

export function quoted(...texts: string[]): string {
  return new Intl.ListFormat("en-GB").format(texts.map((text) => `“${text}”`));
}

export function capitalised(word: string): string {
  return word.replace(/^./u, (first) => first.toUpperCase());
}

export function line(field: Field): string {
  return field.text.replaceAll("\n", " ");
}

export function words(field: Field, fewest = 1, text = field.text): string[] {
  const found = text.split(/[,\n，、]/).flatMap((word) => word.trim() || []);
  if (found.length < fewest || found.length > MOST_WORDS) {
    const wanted = `a list takes ${fewest} to ${MOST_WORDS} words, with commas between them`;
    throw new Refusal(field, `${wanted}. This one has ${found.length}.`);
  }
  return found;
}

/** The text on either side of the one placeholder that it must have. */
export function around(field: Field, placeholder: RegExp, name: string): [string, string] {
  const [before, ...after] = line(field).split(placeholder);
  if (after.length === 1) return [before, after[0]];
  const problem = after.length ? `${after.length} times. Keep one` : "nowhere. Put it in once";
  throw new Refusal(field, `${name} appears ${problem}.`);
}

/** A built-in list by its name, or "cats: cat, kitten; dogs: dog", as the core's `group_words`. */
export function groups(field: Field, builtIn: Record<string, Groups>): Groups {
  const name = field.text.toLowerCase();
  if (Object.hasOwn(builtIn, name)) return builtIn[name];
  const lists = field.text.split(";").filter((list) => list.trim());
  if (lists.length < 2 || !lists.every((list) => /^[^:]*[^:\s][^:]*:[^:]*$/.test(list))) {
    const own = "two or more lists, as in “cats: cat, kitten; dogs: dog, puppy”";
    throw new Refusal(field, `give ${Object.keys(builtIn).join(", ")}, or ${own}.`);
  }
  if (lists.length > MOST_GROUPS) throw new Refusal(field, `give at most ${MOST_GROUPS} groups.`);
  const found: Groups = lists
    .map((list) => list.split(":"))
    .map(([group, listed]) => [group.trim(), [...new Set(words(field, 1, listed))]]);
  const names = found.map(([group]) => group);
  const twice = names.find((group, i) => names.indexOf(group) < i);
  if (twice) throw new Refusal(field, `two groups are called ${quoted(twice)}. Rename one.`);
  const all = found.flatMap(([, own]) => [...new Set(own.map((word) => word.toLowerCase()))]);
  const wordless = all.find((word) => !/[\p{L}\p{N}]/u.test(word));
  if (wordless) throw new Refusal(field, `${quoted(wordless)} is not a word. Remove it.`);
  const shared = all.find((word, i) => all.indexOf(word) < i);
  if (shared) throw new Refusal(field, `${quoted(shared)} is in two groups. Keep it in one.`);
  return found;
}
