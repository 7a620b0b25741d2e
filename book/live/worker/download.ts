// Joins a file from its parts. Finished parts are kept, so a broken download resumes.
import type { Parts } from "../messages";
import { Store, size } from "../store";

export class DownloadError extends Error {}

const store = new Store(new URL(".", import.meta.url));

export async function forgetEarlierExports(): Promise<void> {
  const { runtime, models } = FAIRLM_SITE;
  const current = Object.values(models).flatMap((own) => Object.values(own).flat());
  await store.keepOnly([...runtime, ...current]);
}

export async function download(
  files: Parts[],
  progress: (done: number, total: number) => void = () => {},
): Promise<Uint8Array[]> {
  const total = size(await store.missing(files.flat()));
  const joined = [];
  let done = 0;
  for (const parts of files) {
    const whole = new Uint8Array(size(parts));
    let start = 0;
    for (const { name, bytes } of parts) {
      const place = whole.subarray(start, start + bytes);
      start += bytes;
      try {
        const kept = await store.read(name);
        // The store has it from now on, so the browser's own cache need not hold a second copy.
        const response = kept ?? (await fetch(store.url(name), { cache: "no-store" }));
        await pour(response, place, (more) => {
          if (kept) return;
          done += more;
          progress(done, total);
        });
        if (!kept) await store.write(name, place);
      } catch (cause) {
        throw new DownloadError(name, { cause });
      }
    }
    joined.push(whole);
  }
  return joined;
}

async function pour(response: Response, place: Uint8Array, arrived: (bytes: number) => void) {
  if (!response.ok || !response.body) throw new Error(`Status ${response.status}`);
  const reader = response.body.getReader();
  let filled = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    place.set(chunk.value, filled);
    filled += chunk.value.length;
    arrived(chunk.value.length);
  }
  if (filled < place.length) throw new Error("Cut short");
}
