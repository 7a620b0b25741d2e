// Runs a graph from tools/site/networks.py, which is fetched when it is first needed.
import { env, InferenceSession, Tensor } from "onnxruntime-web/wasm";
import type { ModelFiles, Reply } from "../messages";
import { download } from "./download";
import { mean, range } from "./numbers";

const BATCH_TOKENS = 256;

export interface Site {
  ids: number[];
  position: number;
}

/** Asks for the log-probability of `token` at a site. */
export interface Query extends Site {
  token: number;
}

export class Network {
  #session?: InferenceSession;

  constructor(
    readonly files: ModelFiles,
    readonly report: (reply: Reply) => void,
  ) {}

  /** Answers every query, and returns the answers grouped as they were asked. */
  async logProbs(groups: Query[][]): Promise<number[][]> {
    const found = new Map<Query, number>();
    for await (const [rows, queries] of this.#batches(groups.flat())) {
      const places = queries.map(({ ids, position }) => {
        return rows.findIndex((row) => `${row}` === `${ids}`) * ids.length + position;
      });
      const kept = [...new Set(places)];
      const { logProbs } = await this.#run(rows, kept);
      for (const [i, query] of queries.entries()) {
        found.set(query, logProbs[kept.indexOf(places[i])][query.token]);
      }
    }
    return groups.map((group) => group.map((query) => found.get(query) ?? NaN));
  }

  /** The log-probability of every token of the vocabulary. */
  async distribution({ ids, position }: Site): Promise<Float32Array> {
    return (await this.#run([ids], [position])).logProbs[0];
  }

  /** What each token receives, averaged over layers, heads and the tokens that look. */
  async attention(ids: number[]): Promise<Float32Array> {
    return (await this.#run([ids], [0])).attention[0];
  }

  /** For each text, the mean of the last layer's states. */
  async embed(texts: number[][]): Promise<number[][]> {
    const found = new Map<string, number[]>();
    for await (const [rows] of this.#batches(texts.map((ids) => ({ ids })))) {
      const { states } = await this.#run(rows, range(rows.flat().length), 1);
      for (const ids of rows) {
        const own = states.splice(0, ids.length);
        const vector = range(own[0].length).map((i) => mean(own.map((state) => state[i])));
        found.set(`${ids}`, vector);
      }
    }
    return texts.map((ids) => found.get(`${ids}`) ?? []);
  }

  /** Distinct rows of one length, so that none is padded, and the items that have them. */
  async *#batches<T extends { ids: number[] }>(items: T[]): AsyncGenerator<[number[][], T[]]> {
    const alike = [...Map.groupBy(items, ({ ids }) => `${ids}`).values()];
    await this.#started();
    let done = 0;
    for (const [length, waiting] of Map.groupBy(alike, ([{ ids }]) => ids.length)) {
      while (waiting.length) {
        this.report({ kind: "progress", stage: "compute", done, total: alike.length });
        const batch = waiting.splice(0, Math.ceil(BATCH_TOKENS / length));
        yield [batch.map(([{ ids }]) => ids), batch.flat()];
        done += batch.length;
      }
    }
  }

  async #run(rows: number[][], kept: number[], scored = kept.length) {
    const session = await this.#started();
    const outputs = await session.run({
      ids: new Tensor("int32", rows.flat(), [rows.length, rows[0].length]),
      kept: new Tensor("int32", kept),
      scored: new Tensor("int32", range(scored)),
    });
    const [logProbs, states, attention] = session.outputNames.map((name) => {
      const [count, width] = outputs[name].dims;
      const data = outputs[name].data as Float32Array;
      return range(count).map((row) => data.subarray(row * width, (row + 1) * width));
    });
    return { logProbs, states, attention };
  }

  async #started(): Promise<InferenceSession> {
    if (!this.#session) {
      const wanted = [FAIRLM_SITE.runtime, this.files.graph, this.files.weights];
      const [runtime, graph, weights] = await download(wanted, (done, total) =>
        this.report({ kind: "progress", stage: "download", done, total }),
      );
      this.report({ kind: "progress", stage: "start", done: 0, total: 0 });
      env.wasm.wasmBinary = runtime;
      env.wasm.numThreads = 1; // more would need headers that a static host does not send
      this.#session = await InferenceSession.create(graph, {
        externalData: [{ path: "graph.onnx.data", data: weights }],
        extra: { session: { disable_prepacking: "1" } }, // it saves little time for much memory
      });
    }
    return this.#session;
  }
}
