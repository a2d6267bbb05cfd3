// How kinds, states and values are put to people.

import { el, table } from "./dom.js";

export const KINDS = {
  response: "Responses",
  "joint-attention": "Joint attention",
  anticipation: "Anticipation",
  handover: "Handover",
};
export const STATES = {
  submitted: "To review",
  accepted: "Accepted",
  agreed: "Agreed",
  overruled: "Overruled",
  rejected: "Rejected",
  returned: "Returned",
  draft: "Unfinished",
  deleted: "Deleted",
};
export const FLOWS = { ltr: "leader → helper", rtl: "helper → leader" };
export const SIDES = { left: "leader", right: "helper" };

export const chip = (status) => el("span", { class: `chip ${status}` }, STATES[status] ?? "Not saved yet");
export const makerOf = (label) => label.owner ?? label.source;
export const count = (number) => (number ?? 0).toLocaleString("en");
export const amount = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const isEndorsed = (label) => ["accepted", "agreed"].includes(label?.status);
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

export const PLACE = ["Kind", "Scene or recording", ""];
export const placeOf = ({ kind, item, agent, value }) => [
  KINDS[kind].replace(" ", "\u00a0"),
  el("span", { class: "clipped", title: item }, item.split("/").at(-1)),
  agent ? `Person\u00a0${agent}` : value && clock(value.time),
];

// The fields that a value, or a part of one, has, by the names that people see.
export function spelledOut(value) {
  if (!value || value.response) return { Label: gist(value) };
  return {
    Frame: value.frame?.toString(),
    Start: "start" in value && clock(value.start),
    End: typeof value.end === "number" && clock(value.end),
    Boxes: value.boxes?.map((box) => box.map(Math.round).join(", ")).join("; "),
    Cues: value.cues?.toSorted().join(", "),
    Verb: value.verb,
    Object: value.noun,
    Levels: [value.noun_level2, value.noun_level3].filter(Boolean).join(" › "),
    Flow: FLOWS[value.flow],
    Initiator: SIDES[value.initiator],
    Note: value.note,
  };
}

// A column for each [heading, value], with the differences marked.
export function sideBySide(versions, leftOut = []) {
  const columns = versions.map(([, value]) => spelledOut(value));
  const isShown = (name) => !leftOut.includes(name) && columns.some((column) => column[name]);
  const rows = [...new Set(columns.flatMap(Object.keys))].filter(isShown).map((name) => {
    const texts = columns.map((column) => column[name] || "–");
    return [name, ...texts.map((text) => el(new Set(texts).size > 1 ? "mark" : "span", { class: "prose" }, text))];
  });
  return table(["", ...versions.map(([heading]) => heading)], rows);
}
