// Brings the form of book/live/box.html to life. Nothing is fetched until it is submitted.
import type { Answer, Field, ModelName, Question, Reply } from "../messages";
import { Store, size } from "../store";
import { draw, element } from "./draw";

const FAILURES = {
  download: "The download did not finish. Check your connection, or reload the page.",
  compute: "The model could not run. This browser may be too old, or short of memory.",
};
const MOST_CHARACTERS = 600;

const megabytes = (bytes: number) => Math.ceil(bytes / 1e6);

class Box {
  readonly model: ModelName;
  readonly form: HTMLFormElement;
  #worker?: Worker;
  #state: "idle" | "busy" | "asked again" = "idle";
  #loaded = false;

  constructor(
    readonly root: HTMLElement,
    readonly store: Store,
  ) {
    this.model = root.dataset.model as ModelName;
    this.form = this.part("form");
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.ask();
    });
    // The fields are text areas so that long text wraps, but Enter submits as in a line.
    this.form.addEventListener("beforeinput", (event) => {
      if (!["insertLineBreak", "insertParagraph"].includes(event.inputType)) return;
      event.preventDefault();
      this.ask();
    });
    this.form.addEventListener("change", ({ target }) => {
      if (this.#loaded && target instanceof HTMLInputElement) this.ask();
    });
    for (const example of root.querySelectorAll<HTMLElement>("[data-example]")) {
      example.addEventListener("click", () => {
        const texts: Record<string, string> = JSON.parse(example.dataset.example ?? "");
        for (const [name, text] of Object.entries(texts)) this.control(name).value = text;
        if (this.#loaded) this.ask();
      });
    }
    this.part("stop").addEventListener("click", () => {
      this.release();
      this.finish("Stopped.");
    });
    this.part("forget").addEventListener("click", async () => {
      this.release();
      await store.keepOnly([]);
      this.finish("Removed from this browser.");
    });
  }

  part<T extends HTMLElement>(name: string): T {
    return this.root.querySelector(`.live-${name}`) as T;
  }

  control(name: string): HTMLTextAreaElement {
    return this.form.elements.namedItem(name) as HTMLTextAreaElement;
  }

  /** Puts the form in place of the hint, and the stored picture where answers will go. */
  async open(): Promise<void> {
    await this.stateCost();
    const twin = this.root.parentElement as HTMLElement;
    twin.querySelector(".fairlm-hint")?.remove();
    this.part("stored").append(...[...twin.childNodes].filter((node) => node !== this.root));
    this.root.hidden = false;
  }

  async stateCost(): Promise<void> {
    const files = FAIRLM_SITE.models[this.model];
    const parts = [...FAIRLM_SITE.runtime, ...Object.values(files).flat()];
    const missing = await this.store.missing(parts);
    const cost = `${megabytes(size(missing))} MB`;
    const ready = this.#loaded || !missing.length;
    this.part("submit").textContent = ready ? "Ask the model" : `Download ${cost} and ask`;
    let keeping = "The model is downloaded once, and kept for other pages.";
    if (ready) keeping = "The model is kept in this browser.";
    if (ready && missing.length) {
      keeping = "This browser would not store the model, so the next page will download it again.";
    }
    this.part("keeping").textContent = keeping;
    this.part("forget").hidden = size(missing) > size(files.weights);
  }

  ask(): void {
    if (this.#state !== "idle") {
      this.#state = "asked again";
      return;
    }
    this.part("problem").textContent = "";
    const fields: Field[] = [];
    for (const holder of this.form.querySelectorAll<HTMLElement>("[data-field]")) {
      holder.removeAttribute("aria-invalid");
      const { field: name = "", label = "" } = holder.dataset;
      fields.push({ name, label, text: this.control(name).value.trim() });
    }
    for (const { name, label, text } of fields) {
      const blank = !text && this.control(name).required;
      if (blank || text.length > MOST_CHARACTERS) {
        const tooLong = "this is too long. The box takes one sentence, or a short list";
        const problem = blank ? "this is empty. Type something" : tooLong;
        this.refuse(`${label}: ${problem}.`, name);
        return;
      }
    }
    this.#state = "busy";
    this.root.classList.add("live-busy");
    this.progress("Getting ready…");
    if (!this.#worker) {
      this.#worker = new Worker(this.store.url(FAIRLM_SITE.worker[0].name), { type: "module" });
      this.#worker.onmessage = ({ data }) => this.receive(data);
      this.#worker.onerror = (event) => {
        event.preventDefault();
        const stage = event instanceof ErrorEvent ? "compute" : "download";
        this.receive({ kind: "failure", stage });
      };
    }
    const question: Question = { box: this.root.dataset.box ?? "", model: this.model, fields };
    this.#worker.postMessage(question);
  }

  receive(reply: Reply): void {
    if (reply.kind === "progress") {
      const { stage, done, total } = reply;
      const doing = { download: "Downloading", start: "Starting", compute: "Asking" }[stage];
      const count = stage === "download" ? `${megabytes(done)} of ${megabytes(total)} MB` : "";
      this.progress(`${doing} ${this.model}…`, done && done / total, count);
    } else if (reply.kind === "answer") {
      this.#loaded = true;
      this.show(reply.answer);
    } else if (reply.kind === "refusal") {
      this.refuse(reply.message, reply.field);
    } else {
      this.release();
      this.part("problem").textContent = `${FAILURES[reply.stage]} Press the button to try again.`;
      this.finish("");
    }
  }

  progress(status: string, share = 0, count = ""): void {
    // A screen reader would say the same words again.
    if (this.part("status").textContent !== status) this.part("status").textContent = status;
    this.part("count").textContent = count;
    if (share) this.part<HTMLProgressElement>("progress").value = share;
    else this.part("progress").removeAttribute("value");
  }

  show(answer: Answer): void {
    this.part("stored").hidden = true;
    this.part("drawing").replaceChildren(...draw(answer));
    this.part("answer").hidden = false;
    this.finish(element("span", "visually-hidden", this.part("verdict").textContent ?? ""));
  }

  refuse(message: string, field: string): void {
    this.part("answer").hidden = true;
    this.part("problem").textContent = message;
    this.control(field).setAttribute("aria-invalid", "true");
    this.control(field).focus();
    this.finish("");
  }

  finish(status: string | Node): void {
    const again = this.#state === "asked again";
    this.#state = "idle";
    // Those buttons are about to be hidden, and the keyboard would lose its place.
    if (this.root.querySelector(":is(.live-stop, .live-forget):focus")) this.part("submit").focus();
    this.root.classList.remove("live-busy");
    this.part("status").replaceChildren(status);
    void this.stateCost();
    if (again) this.ask();
  }

  release(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#loaded = false;
    this.#state = "idle";
  }
}

// A page that was opened as a file may start no worker, and keeps its hint.
if (location.protocol !== "file:") {
  const store = new Store(new URL(".", (document.currentScript as HTMLScriptElement).src));
  void new Box(document.querySelector(".live") as HTMLElement, store).open();
}
