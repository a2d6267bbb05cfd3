// How well each two labellers agree.

import { address, get } from "../core/api.js";
import { el, empty, fill, table } from "../core/dom.js";
import { KINDS, count } from "../core/words.js";

const figure = (value) => value?.toFixed(2) ?? "–";
const share = (value) => (value === null ? "–" : `${Math.round(100 * value)}%`);
const NOTE = `κ is Cohen's kappa: 1 is full agreement, and 0 is chance. It has no value while both always choose the same one answer.
Unaided tracks are those whose suggestion neither had seen. Events are matched by their overlap in time, in recordings that both have labelled.
Each label counts as its author had it before any review, so corrections and mended labels change nothing here.`;

function columnsOf(pair) {
  const kappas = Object.entries(pair.kappa).map(([name, value]) => [`κ ${name}`, figure(value)]);
  const own =
    pair.kind === "response"
      ? [
          ["Same label", share(pair.same)],
          ...kappas,
          ["Unaided tracks", count(pair.unaided)],
          ["κ unaided", figure(pair.unaided_kappa)],
        ]
      : [
          ["Of all events", share(pair.found)],
          ["Time IoU", figure(pair.time_iou)],
          ["Box IoU", figure(pair.box_iou)],
          ...kappas,
        ];
  const [person, other] = pair.people;
  const href = address("#/queue", { state: "any", kind: pair.kind, answers: "differ", person, other });
  const link = ["", el("a", { href }, "Disagreements")];
  return [["People", `${person} and ${other}`], ["Labelled by both", count(pair.shared)], ...own, link];
}

export async function agreementPage({ root }) {
  const pairs = await get("agreement");
  const section = (kind) => {
    const rows = pairs.filter((pair) => pair.kind === kind).map(columnsOf);
    return (
      rows.length > 0 && [
        el("h2", {}, KINDS[kind]),
        el(
          "div",
          { class: "card" },
          table(
            rows[0].map(([name]) => name),
            rows.map((row) => row.map(([, text]) => text)),
          ),
        ),
      ]
    );
  };
  root.className = "sheet";
  if (pairs.length) fill(root, Object.keys(KINDS).map(section), el("p", { class: "note" }, NOTE));
  else
    fill(
      root,
      empty("Nothing to compare yet", "Agreement appears once two people have labelled the same track or recording."),
    );
}
