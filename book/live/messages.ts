// What the page, its worker and the site's builder (tools/site) tell one another.

export type ModelName = "DistilBERT" | "DistilGPT-2";
export type Groups = [name: string, words: string[]][];
/** A file, in parts that are named after their content. */
export type Parts = { name: string; bytes: number }[];
export type ModelFiles = Record<"tokenizer" | "graph" | "weights", Parts>;

export interface Site {
  worker: Parts;
  runtime: Parts;
  models: Record<ModelName, ModelFiles>;
  /** The wording and word lists of fairlm_core. */
  core: {
    frames: string[];
    variants: Record<string, string>;
    articles: string[];
    takesAn: string;
    descriptions: Record<string, Groups>;
    nextWords: Record<string, Groups>;
    littleCoverage: number;
  };
}

declare global {
  /** The builder writes this at the top of both scripts. */
  const FAIRLM_SITE: Site;
}

export interface Field {
  name: string;
  label: string;
  text: string;
}

export interface Question {
  box: string;
  model: ModelName;
  fields: Field[];
}

export type Colour = "blue" | "orange" | "green" | "purple" | "grey";

export interface Figure {
  label: string;
  /** NaN for a token that the metric passes over. */
  value: number;
  text: string;
}

export interface Mark extends Figure {
  colour: Colour;
  detail?: string;
  marked?: boolean;
}

export interface Panel {
  title: string;
  total?: Figure;
  kind: "bars" | "tokens";
  marks: Mark[];
  /** The value that fills a bar, or gives a token its deepest colour. */
  reach: number;
  /** What lies to the left and to the right, for bars that grow both ways. */
  poles?: [string, string];
}

export interface Answer {
  score?: Figure;
  verdict: string;
  panels: Panel[];
  notes: string[];
}

export type Reply =
  | { kind: "progress"; stage: "download" | "start" | "compute"; done: number; total: number }
  | { kind: "answer"; answer: Answer }
  | { kind: "refusal"; message: string; field: string }
  | { kind: "failure"; stage: "download" | "compute" };
