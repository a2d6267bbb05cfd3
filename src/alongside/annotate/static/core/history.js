// Who or what made each version of a label. Any of them can be restored, as a new edit.

import { get } from "./api.js";
import { button, dialog, el, table, toast } from "./dom.js";
import { isSame } from "./fields.js";
import { change, labelOf, learn } from "./labels.js";
import { send } from "./outbox.js";
import { STATES, spelledOut, when } from "./words.js";

export const historyKey = (idNow) => [{ Y: () => showHistory(idNow()) }, "Y", "history"];

async function historyOf(id) {
  await send();
  const { history, ...label } = await get(`labels/${id}`);
  learn([label]);
  return history;
}

export async function restoreDeleted(id) {
  const last = (await historyOf(id)).findLast((version) => version.value);
  if (last) change(labelOf(id), last.value);
}

export async function showHistory(id) {
  await send();
  if (!labelOf(id)?.version) return toast("There is no saved label here yet.");
  const history = await historyOf(id);
  const restore = ({ value }) => {
    change(labelOf(id), value);
    box.close();
  };
  const rows = history.map((version, index) => [
    version.version,
    el("time", {}, when(version.time)),
    version.author,
    whatChanged(history[index - 1], version),
    version.suggestion_shown ? "shown" : "not shown",
    version.edit &&
      version.value &&
      !isSame(version.value, labelOf(id).value) &&
      button("Restore", null, () => restore(version)),
  ]);
  const close = button("Close", "Esc", () => box.close(), { autofocus: "" });
  const shown = rows.filter(([, , , what]) => what).reverse();
  const header = ["", "When", "By", "What", "Suggestion", ""];
  const box = dialog("History", table(header, shown), el("div", { class: "actions" }, close));
}

// Empty for a review that concerned only another label of the item.
function whatChanged(before, after) {
  const old = before ? spelledOut(before.value) : {};
  const fields = Object.entries(spelledOut(after.value)).filter(([name, text]) => (text || "") !== (old[name] || ""));
  const verdict = { review: STATES[after.status], undo: "Review undone", reply: "Sent back to review" }[after.action];
  const isNews = after.status !== before?.status || after.comment;
  return [
    ...fields.map(([name, text]) => `${name}: ${text || "–"}`),
    isNews && verdict && [verdict, after.comment].filter(Boolean).join(": "),
  ]
    .filter(Boolean)
    .join(" · ");
}
