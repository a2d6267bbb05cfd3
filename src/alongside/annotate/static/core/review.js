// Accepting or returning the label on show, and going on to the next in the queue.

import { address, get, post } from "./api.js";
import { button, dialog, el, fill, toast } from "./dom.js";
import { labelOf, learn } from "./labels.js";
import { outbox, send } from "./outbox.js";
import { chip, gist, makerOf } from "./words.js";

export const queue = { filter: {}, passed: new Set() };

export function reviewOf(id, { signal }) {
  const [summary, others] = [el("p"), el("div")];
  let isBusy = false;

  async function decide(status, comment = "") {
    if (isBusy) return false;
    isBusy = true;
    try {
      const seen = labelOf(id).edit;
      await send();
      const label = labelOf(id);
      if (label.status === "unsent" || label.edit !== seen)
        throw new Error("Your edit of this label is not saved yet.");
      learn(await post("reviews", { label: id, version: label.version, status, comment }));
      await next();
      return true;
    } catch ({ message, current }) {
      if (current) learn(current);
      outbox.dispatchEvent(new Event("change"));
      toast(current ? `${message} Look at it again.` : message);
      return false;
    } finally {
      isBusy = false;
    }
  }

  async function next() {
    queue.passed.add(id);
    const { labels } = await get("queue", { status: "submitted", ...queue.filter });
    const label = labels.find((one) => !queue.passed.has(one.id));
    if (!signal.aborted)
      location.hash = label ? address("#/label", { id: label.id, review: 1 }) : address("#/queue", queue.filter);
  }

  function askWhy() {
    const submit = async () => text.value.trim() && (await decide("returned", text.value)) && box.close();
    const onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey) return;
      event.preventDefault();
      submit();
    };
    const text = el("textarea", { rows: 3, maxlength: 20000, onkeydown, "aria-label": "Comment" });
    const box = dialog("What should change?", text, el("div", { class: "actions" }, button("Return", "Enter", submit)));
  }

  const accept = () => decide("accepted");
  const draw = () => fill(summary, "By ", el("strong", {}, makerOf(labelOf(id))), " ", chip(labelOf(id).status));
  outbox.addEventListener("change", draw, { signal });
  draw();
  const line = (one) =>
    el(
      "p",
      {},
      `${makerOf(one)} says `,
      el("a", { href: address("#/label", { id: one.id, review: 1 }) }, gist(one.value)),
      " ",
      chip(one.status),
    );
  get(`labels/${id}/others`).then((found) => fill(others, found.map(line)));
  const buttons = [
    button("Accept", "A", accept, { class: "primary" }),
    button("Return", "R", askWhy),
    button("Skip", "K", next),
  ];
  return {
    panel: el("section", { class: "review" }, summary, el("div", { class: "options" }, buttons), others),
    keys: [{ A: accept, R: askWhy, K: next }],
  };
}

export const reviewersComment = (label) =>
  label?.comment && el("p", { class: "prose warning" }, el("strong", {}, "Reviewer: "), label.comment);
