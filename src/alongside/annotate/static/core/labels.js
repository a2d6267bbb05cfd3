// The labels that this page knows: the server's, under the edits that are still on their way. With undo.

import { get, project } from "./api.js";
import { toast } from "./dom.js";
import { applied, isSame } from "./fields.js";
import { enqueue, outbox, waitingFor } from "./outbox.js";

const known = new Map();
let [past, future] = [[], []];

outbox.addEventListener("saved", ({ detail }) => remember(detail));

function remember(label) {
  if (label.version >= (known.get(label.id)?.version ?? 0)) known.set(label.id, label);
}

export function learn(labels) {
  labels.forEach(remember);
  outbox.dispatchEvent(new Event("change"));
}

// Now, and again whenever the window comes to the front, since somebody may have changed them meanwhile.
export function followOwn(kind, item, signal) {
  const load = async () => learn(await get("labels", { kind, item }));
  addEventListener("focus", () => load().catch(() => {}), { signal }); // the header tells of an outage
  return load();
}

export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export function labelOf(id) {
  const [saved, edits] = [known.get(id), waitingFor(id).map((entry) => entry.edit)];
  if (!edits.length) return saved;
  const { kind, item, agent, id: edit } = edits.at(-1);
  const value = edits.reduce(applied, saved?.value);
  return { owner: project.person.name, ...saved, id, kind, item, agent, value, edit, status: "unsent" };
}

export function ownLabels(kind, item) {
  const ids = new Set([...known.keys(), ...outbox.entries.map((entry) => entry.edit.label)]);
  const isWanted = (label) => label.owner === project.person.name && label.kind === kind && label.item === item;
  return [...ids].map(labelOf).filter(isWanted);
}

// `place` has a label's id, kind, item and agent. `before` is the value that the person had in view.
// Changes with the same `gesture` are undone together.
export function change(place, value, { gesture, before = labelOf(place.id)?.value ?? null } = {}) {
  if (isSame(before, value)) return;
  const last = past.at(-1);
  const goesOn = gesture && last?.gesture === gesture && last.place.id === place.id && isSame(last.value, before);
  past.push({ place, before: goesOn ? past.pop().before : before, value, gesture });
  future = [];
  write(place, before, value);
}

function write({ id, kind, item, agent = "" }, before, value, isUndo) {
  const base = labelOf(id)?.edit ?? null;
  enqueue({ id: newId(), label: id, base, kind, item, agent, before, value, in_review: project.inReview }, isUndo);
}

// Undo sends the edit in reverse, so it leaves the other fields alone. `show` is given the label's id.
export function undoKeys(show, whenEmpty = () => toast("There is nothing to undo.")) {
  function step(from, to) {
    const { place, before, value } = from.pop();
    to.push({ place, before: value, value: before });
    write(place, value, before, true);
    show(place.id);
  }
  const undo = () => (past.length ? step(past, future) : whenEmpty());
  const redo = () => (future.length ? step(future, past) : toast("There is nothing to redo."));
  return [{ "Ctrl+Z": undo, "Ctrl+Shift+Z": redo, "Ctrl+Y": redo }, "Ctrl+Z", "undo"];
}

export function forgetUndo() {
  [past, future] = [[], []];
}
