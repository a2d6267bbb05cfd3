// Who or what made each version of a label.

import { get } from "./api.js";
import { button, dialog, el, table, toast } from "./dom.js";
import { labelOf } from "./labels.js";
import { STATES, spelledOut, when } from "./words.js";

export const historyKey = (idNow) => [{ Y: () => showHistory(idNow()) }, "Y", "history"];

async function showHistory(id) {
  if (!labelOf(id)?.version) return toast("There is no saved label here yet.");
  const { history } = await get(`labels/${id}`);
  const rows = history.map((version, index) => [
    version.version,
    when(version.time),
    version.author,
    version.action === "review"
      ? [STATES[version.status], version.comment].filter(Boolean).join(": ")
      : changes(history[index - 1], version),
    version.suggestion_shown ? "shown" : "not shown",
  ]);
  const close = el(
    "div",
    { class: "actions" },
    button("Close", "Esc", () => box.close()),
  );
  const box = dialog("History", table(["", "When", "By", "What", "Suggestion"], rows.reverse()), close);
}

function changes(before, after) {
  const old = before ? spelledOut(before.value) : {};
  const changed = Object.entries(spelledOut(after.value)).filter(([name, text]) => (text || "") !== (old[name] || ""));
  return changed.map(([name, text]) => `${name}: ${text || "–"}`).join(" · ");
}
