// The files that this browser keeps between pages. It may refuse, and then nothing is kept.
import type { Parts } from "./messages";

export class Store {
  constructor(readonly folder: URL) {}

  // Sites on one host share its caches, so each names its own.
  get #name(): string {
    return `fairlm ${this.folder.pathname}`;
  }

  url(name: string): string {
    return new URL(name, this.folder).href;
  }

  read(name: string): Promise<Response | undefined> {
    return allowed(() => caches.match(this.url(name), { cacheName: this.#name }));
  }

  async write(name: string, content: Uint8Array<ArrayBuffer>): Promise<void> {
    await allowed(async () => {
      const cache = await caches.open(this.#name);
      await cache.put(this.url(name), new Response(content));
    });
  }

  /** Those of the parts that would have to be downloaded. */
  async missing(parts: Parts): Promise<Parts> {
    const found = await Promise.all(parts.map(({ name }) => this.read(name)));
    return parts.filter((_, i) => !found[i]);
  }

  /** Deletes every file but these. */
  async keepOnly(parts: Parts): Promise<void> {
    const wanted = parts.map(({ name }) => this.url(name));
    await allowed(async () => {
      const cache = await caches.open(this.#name);
      for (const request of await cache.keys()) {
        if (!wanted.includes(request.url)) await cache.delete(request);
      }
    });
  }
}

export function size(parts: Parts): number {
  return parts.reduce((bytes, part) => bytes + part.bytes, 0);
}

async function allowed<T>(action: () => Promise<T>): Promise<T | undefined> {
  try {
    return await action();
  } catch {
    return undefined;
  }
}
