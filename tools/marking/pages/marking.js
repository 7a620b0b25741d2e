// Saves marks and comments as they are typed. Until the server has a text, this browser keeps it.
"use strict";

const FIELDS = ["mark", "comment"];
const PAUSE = 400, RETRY = 2000; // milliseconds
const entries = [...document.querySelectorAll("form.entry")].map(watch);
const [saving, progress, next, zero] = ["saving", "progress", "next", "zero"].map((id) =>
  document.getElementById(id),
);

function watch(form) {
  const { student, task } = form.dataset;
  const entry = {
    form,
    store: JSON.stringify([location.pathname.split("/")[1], student, task]),
    was: Object.fromEntries(FIELDS.map((name) => [name, form.elements[name].value])),
    seen: form.dataset.seen,
    typed: {},
  };
  form.addEventListener("input", (event) => change(entry, event.target.name));
  form.addEventListener("focusout", () => save(entry));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.querySelector("button").addEventListener("click", () => change(entry, "mark"));
  form.addEventListener("keydown", (event) => {
    const inMark = event.target.name === "mark";
    if (event.key !== "Enter" || !(inMark || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    // Move at once, or a fast typist's next mark would land in this student's box.
    visit(entries[entries.indexOf(entry) + (event.shiftKey ? -1 : 1)]);
  });
  return entry;
}

function change(entry, name) {
  entry.typed[name] = entry.form.elements[name].value;
  if (name === "mark") entry.seen = entry.form.dataset.seen;
  keep(entry);
  clearTimeout(entry.timer);
  entry.timer = setTimeout(save, PAUSE, entry);
  report();
}

function unsaved(entry) {
  return Object.keys(entry.typed).length > 0;
}

function keep(entry) {
  const { typed, was, seen } = entry;
  try {
    if (unsaved(entry)) localStorage.setItem(entry.store, JSON.stringify({ typed, was, seen }));
    else localStorage.removeItem(entry.store);
  } catch {
    // Storage is switched off, and the warning on leaving the page has to do.
  }
}

function restore(entry) {
  try {
    Object.assign(entry, JSON.parse(localStorage.getItem(entry.store)));
  } catch {
    return;
  }
  for (const [name, text] of Object.entries(entry.typed)) entry.form.elements[name].value = text;
  save(entry);
}

async function save(entry) {
  if (entry.busy || !unsaved(entry)) return;
  const { form, was, seen } = entry, { student, task } = form.dataset, typed = { ...entry.typed };
  entry.busy = true;
  try {
    const body = JSON.stringify({ student, task, typed, was, seen });
    const reply = await fetch("save", { method: "POST", body });
    if (!reply.ok) throw new Error(reply.statusText);
    settle(entry, typed, await reply.json());
    entry.failed = false;
  } catch {
    entry.failed = true;
  }
  entry.busy = false;
  clearTimeout(entry.timer);
  if (unsaved(entry)) entry.timer = setTimeout(save, entry.failed ? RETRY : 0, entry);
  report();
}

function settle(entry, sent, saved) {
  const { form } = entry;
  for (const name of FIELDS) {
    if (entry.typed[name] === sent[name]) delete entry.typed[name];
    if (name in sent || !(name in entry.typed)) entry.was[name] = saved[name];
    const field = form.elements[name];
    if (!(name in entry.typed) && field.value !== saved[name]) field.value = saved[name];
  }
  keep(entry);
  form.dataset.state = saved.state;
  form.elements.mark.ariaInvalid = saved.state === "refused";
  form.querySelector(".message").textContent = saved.message || "Saved.";
  if (saved.replaced) form.querySelector(".replaced").textContent = saved.replaced;
}

function visit(entry) {
  if (!entry) return;
  entry.form.closest("article").scrollIntoView({ block: "start" });
  entry.form.elements.mark.focus({ preventScroll: true });
  entry.form.elements.mark.select();
}

function inState(...states) {
  return entries.filter(({ form }) => states.includes(form.dataset.state));
}

function waiting() {
  return inState("unmarked", "changed", "refused");
}

function blanks() {
  return inState("unmarked").filter(({ form }) => "blank" in form.dataset && !form.elements.mark.value);
}

function report() {
  const failed = entries.some((entry) => entry.failed), refused = inState("refused").length;
  saving.className = failed || refused ? "failed" : "";
  if (failed) saving.textContent = "Not saved. Start `mark` again, and this page will save what you typed.";
  else if (entries.some(unsaved)) saving.textContent = "Saving…";
  else if (refused) saving.textContent = `${refused} ${refused > 1 ? "marks" : "mark"} refused`;
  else saving.textContent = entries.length ? "All saved" : "";
  if (!progress) return;
  progress.textContent = `${waiting().length} of ${entries.length} still to mark.`;
  next.hidden = !waiting().length;
  zero.hidden = !blanks().length;
  zero.textContent = `Give 0 where no answer was found (${blanks().length})`;
}

next?.addEventListener("click", () => visit(waiting()[0]));
zero?.addEventListener("click", () => {
  for (const entry of blanks()) {
    entry.form.elements.mark.value = "0";
    change(entry, "mark");
  }
});
addEventListener("beforeunload", (event) => {
  if (entries.some(unsaved)) event.preventDefault();
});
entries.forEach(restore);
report();
