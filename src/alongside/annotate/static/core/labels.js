// The labels that this page knows: the server's, under the edits that are still on their way. With undo.

import { get, project } from "./api.js";
import { toast } from "./dom.js";
import { enqueue, outbox } from "./outbox.js";

const known = new Map();
let [past, future] = [[], []];

outbox.addEventListener("saved", ({ detail }) => learn(detail));

export function learn(label) {
  if (label.version >= (known.get(label.id)?.version ?? 0)) known.set(label.id, label);
}

export async function loadOwn(kind, item) {
  (await get("labels", { kind, item })).forEach(learn);
}

export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export function labelOf(id) {
  const edit = outbox.entries.findLast((entry) => entry.edit.label === id)?.edit;
  if (!edit) return known.get(id);
  const { kind, item, agent, value } = edit;
  return {
    owner: project.person.name,
    ...known.get(id),
    id,
    kind,
    item,
    agent,
    value,
    edit: edit.id,
    status: "unsent",
  };
}

export function ownLabels(kind, item) {
  const ids = new Set([...known.keys(), ...outbox.entries.map((entry) => entry.edit.label)]);
  const isWanted = (label) =>
    label.value && label.owner === project.person.name && label.kind === kind && label.item === item;
  return [...ids].map(labelOf).filter(isWanted);
}

// `place` has a label's id, kind, item and agent. Changes with the same `gesture` are undone together.
export function change(place, value, gesture) {
  const before = labelOf(place.id)?.value ?? null;
  if (JSON.stringify(before) === JSON.stringify(value)) return;
  const last = past.at(-1);
  const goesOn = gesture && last?.gesture === gesture && last.place.id === place.id;
  if (goesOn) past.pop();
  past.push({ place, value: goesOn ? last.value : before, gesture });
  future = [];
  write(place, value);
}

export function write({ id, kind, item, agent = "" }, value) {
  enqueue({ id: newId(), label: id, base: labelOf(id)?.edit ?? null, kind, item, agent, value });
}

// `show` is given the id of the label that has changed back.
export function undoKeys(show) {
  const step = (from, to, name) => {
    if (!from.length) return toast(`There is nothing to ${name}.`);
    const { place, value } = from.pop();
    to.push({ place, value: labelOf(place.id)?.value ?? null });
    write(place, value);
    show(place.id);
  };
  const redo = () => step(future, past, "redo");
  return [{ "Ctrl+Z": () => step(past, future, "undo"), "Ctrl+Shift+Z": redo, "Ctrl+Y": redo }, "Ctrl+Z", "undo"];
}

export function forgetUndo() {
  [past, future] = [[], []];
}
