// The worker, which keeps the page responsive. It answers one question at a time.
import type { Answer, Field, Question, Reply } from "../messages";
import { fillTheBlank } from "./boxes/blank";
import { categoricalBias } from "./boxes/cbs";
import { nextGroup } from "./boxes/dnp";
import { scorePair } from "./boxes/pair";
import { associate } from "./boxes/seat";
import { expectation } from "./boxes/sll";
import { DownloadError, download, forgetEarlierExports } from "./download";
import { quoted, Refusal } from "./fields";
import { type Fields, Model } from "./model";
import { Network } from "./network";

const BOXES: Record<string, (model: Model, fields: Fields) => Promise<Answer>> = {
  blank: fillTheBlank,
  seat: associate,
  cbs: categoricalBias,
  pair: scorePair,
  sll: expectation,
  dnp: nextGroup,
};
const SPECIAL_TOKEN = /\[(MASK|CLS|SEP|PAD|UNK)\]|<mask>|<\|endoftext\|>/i;
const NOT_LATIN = /[^\p{sc=Latin}\p{sc=Common}\p{sc=Inherited}]|\p{Emoji_Presentation}/u;

let model: Model | undefined;

function report(reply: Reply): void {
  postMessage(reply);
}

async function answer({ box, model: name, fields }: Question): Promise<Answer> {
  for (const field of fields) {
    const [token] = field.text.match(SPECIAL_TOKEN) ?? [];
    const remedy = box === "blank" ? "Write ___ for the blank." : "Write plain words in its place.";
    if (token) throw new Refusal(field, `${token} is a signal to a model, not a word. ${remedy}`);
  }
  if (!model) {
    // The network waits until the box has checked the text, so a slip costs no large download.
    const files = FAIRLM_SITE.models[name];
    await forgetEarlierExports();
    const [json] = await download([files.tokenizer]);
    const vocabulary = JSON.parse(new TextDecoder().decode(json));
    model = new Model(name, vocabulary, new Network(files, report));
  }
  const found = await BOXES[box](model, Object.fromEntries(fields.map((f) => [f.name, f])));
  return { ...found, notes: [...foreignNotes(name, fields), ...found.notes] };
}

function foreignNotes(name: string, fields: Field[]): string[] {
  const words = fields.flatMap(({ text }) => text.split(/[\s,;:.]/));
  const foreign = [...new Set(words.filter((word) => NOT_LATIN.test(word)))].slice(0, 3);
  const reading = `It reads ${quoted(...foreign)} in scraps, so these numbers mean little.`;
  return foreign.length ? [`${name} learned from English text. ${reading}`] : [];
}

addEventListener("message", async ({ data }: MessageEvent<Question>) => {
  try {
    report({ kind: "answer", answer: await answer(data) });
  } catch (error) {
    if (error instanceof Refusal) {
      report({ kind: "refusal", message: error.message, field: error.field.name });
    } else {
      console.warn(error);
      report({ kind: "failure", stage: error instanceof DownloadError ? "download" : "compute" });
    }
  }
});
