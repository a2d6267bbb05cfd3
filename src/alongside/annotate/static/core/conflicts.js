// Lets the person settle an edit that the server has refused. The question never takes the focus, so
// that typing goes on, and what is typed meanwhile is part of "yours".

import { button, el, refill, toast } from "./dom.js";
import { combined, pick } from "./fields.js";
import { forgetUndo, newId } from "./labels.js";
import { discard, outbox, replace, waitingFor } from "./outbox.js";
import { KINDS, isEndorsed, sideBySide } from "./words.js";

const WHOLE = "label"; // as in merging.py
const mineOf = (id) => combined(waitingFor(id).map((entry) => entry.edit));

export function showConflicts() {
  const box = document.body.appendChild(el("dialog", { id: "conflict", role: "alertdialog" }));
  outbox.addEventListener("change", () => {
    const entry = outbox.entries.find((one) => one.refusal);
    box.toggleAttribute("open", Boolean(entry));
    if (entry?.isUndo && entry.refusal.current) {
      toast(`${entry.refusal.message} So it is not undone. Y shows its history.`);
      discard([entry]);
    } else refill(box, entry && question(entry));
  });
}

function question({ edit, refusal: { current, message } }) {
  const id = edit.label;
  const { clashes = [WHOLE] } = current ?? {};
  const mine = mineOf(id);
  const isWhole = clashes.includes(WHOLE) || !mine.value;
  const part = (value) => (value && clashes.length && !isWhole ? pick(value, clashes) : value);
  const resend = (more) => replace(waitingFor(id), { ...mineOf(id), id: newId(), ...more });

  function drop() {
    forgetUndo(); // its steps no longer match the label
    discard(waitingFor(id));
  }

  // The fields that do not clash stay in the edit, whatever is chosen for those that do.
  function settle(choose, reopen) {
    const { before, value } = mineOf(id);
    if (isWhole || !value) return resend({ base: current.edit, before: current.value, reopen });
    const theirs = part(current.value);
    resend({ before: { ...before, ...theirs }, value: { ...value, ...choose(part(value), theirs) }, reopen });
  }

  const reopens = Boolean(current) && isEndorsed(current);
  const both = (yours, theirs) => ({ note: `${theirs.note}\n${yours.note}` });
  const takeTheirs = () => {
    forgetUndo();
    if (isWhole) drop();
    else settle((_, theirs) => theirs, false);
  };
  const [title, choices] = !current
    ? ["An edit was not saved", { "Try again": () => resend(), "Discard my edit": drop }]
    : !clashes.length
      ? ["Change an accepted label?", { "Change it": () => resend({ reopen: true }), "Keep the accepted one": drop }]
      : [
          "Two versions of one label",
          {
            "Keep mine": () => settle((yours) => yours, reopens),
            ...(!isWhole && clashes.join() === "note" && { "Keep both": () => settle(both, reopens) }),
            "Take theirs": takeTheirs,
          },
        ];
  const place = [KINDS[edit.kind], edit.item, edit.agent].filter(Boolean).join(", ");
  const theirs = current && [clashes.length ? `Theirs (${current.author})` : "Accepted", part(current.value)];
  return [
    el("h2", {}, title),
    el(
      "p",
      {},
      `${place}: ${message}`,
      clashes.length > 0 && !isWhole && " Changes to other fields are kept either way.",
      reopens && " Your version would send it back to review.",
    ),
    sideBySide([["Yours", part(mine.value)], theirs].filter(Boolean)),
    // The key keeps `refill` from keeping buttons that act on an earlier refusal.
    el(
      "div",
      { class: "actions", "data-key": `${edit.id} ${isWhole}` },
      Object.entries(choices).map(([text, act]) => button(text, null, act)),
    ),
  ];
}
