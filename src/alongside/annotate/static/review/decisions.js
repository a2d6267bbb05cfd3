// Sending decisions on items, and undoing those of this tab, also from the pages that follow.

import { address, post } from "../core/api.js";
import { goTo, toast } from "../core/dom.js";
import { forgetUndo, labelOf, learn } from "../core/labels.js";
import { count } from "../core/words.js";

const BATCH = 100; // decisions in a request
const past = []; // each step has the page to go back to, and for each item the labels as it left them

export const versionsOf = (labels) => Object.fromEntries(labels.map(({ id, version }) => [id, version]));

export const itemPage = (id, filter) => address("#/label", { id, review: 1, ...filter });

export async function decide(decision) {
  const labels = await post("decision", decision);
  learn(labels);
  forgetUndo(); // so that Ctrl+Z takes back the decision, before any edit that led to it
  if (decision.action !== "undo") past.push({ page: location.hash, items: [labels] });
}

// Accepts the best label of each item that `nextItems(refused)` gives, until it gives none.
export async function acceptAll(nextItems) {
  const step = { page: location.hash, items: [] };
  let refused = 0;
  past.push(step);
  for (let items; (items = await nextItems(refused)).length;) {
    const decisions = items.map(({ best, seen }) => ({ action: "accept", label: best, seen }));
    const done = (await post("decisions", decisions)).filter(Boolean);
    step.items.push(...done);
    refused += items.length - done.length;
  }
  const left = refused ? ` ${count(refused)} could not be, and are left to review.` : "";
  toast(`Accepted ${count(step.items.length)}.${left} Ctrl+Z undoes.`);
}

export async function undoLast() {
  const step = past.pop();
  if (!step) return toast("There is nothing to undo.");
  // A later decision that has been undone leaves a label with its earlier decision, in a newer version.
  const now = (label) =>
    [labelOf(label.id), label].find((one) => one?.decision === label.decision && one.version >= label.version);
  const decisions = step.items.map((labels) => ({ action: "undo", seen: versionsOf(labels.map(now)) }));
  let refused = 0;
  try {
    for (let start = 0; start < decisions.length; start += BATCH) {
      const results = await post("decisions", decisions.slice(start, start + BATCH));
      learn(results.filter(Boolean).flat());
      refused += results.filter((labels) => !labels).length;
    }
  } catch (outage) {
    past.push(step);
    throw outage;
  }
  toast(refused ? `Not undone, as somebody has changed it since: ${count(refused)}.` : "The decision is undone.");
  goTo(step.page);
}
