// How kinds, states and values are put to people.

import { el } from "./dom.js";

export const KINDS = {
  response: "Responses",
  "joint-attention": "Joint attention",
  anticipation: "Anticipation",
  handover: "Handover",
};
export const STATES = {
  submitted: "To review",
  accepted: "Accepted",
  returned: "Returned",
  draft: "Unfinished",
  deleted: "Deleted",
};
export const FLOWS = { ltr: "leader → helper", rtl: "helper → leader" };
export const SIDES = { left: "leader", right: "helper" };

export const chip = (status) => el("span", { class: `chip ${status}` }, STATES[status] ?? "Not saved yet");
export const makerOf = (label) => label.owner ?? label.source;
export const count = (number) => (number ?? 0).toLocaleString("en");
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function clock(time) {
  const hundredths = Math.round(Math.max(time, 0) * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

export function gist(value) {
  if (!value) return "deleted";
  return (
    value.response ??
    [value.verb, value.noun || "unnamed", value.flow && `(${FLOWS[value.flow]})`].filter(Boolean).join(" ")
  );
}

// Every field of a value, by the name that people see.
export function spelledOut(value) {
  if (!value || value.response) return { Label: gist(value) };
  return {
    Frame: String(value.frame),
    Time: `${clock(value.start)} to ${value.end === null ? "?" : clock(value.end)}`,
    Boxes: value.boxes.map((box) => box.map(Math.round).join(", ")).join("; "),
    Cues: value.cues.toSorted().join(", "),
    Verb: value.verb,
    Object: [value.noun, value.noun_level2, value.noun_level3].filter(Boolean).join(" › "),
    Flow: FLOWS[value.flow],
    Initiator: SIDES[value.initiator],
    Note: value.note,
  };
}
