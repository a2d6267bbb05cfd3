// Says whether everything is saved, and lets the person settle an edit that the server has refused.

import { button, dialog, el, table } from "./dom.js";
import { learn, newId } from "./labels.js";
import { chainFrom, discard, enqueue, outbox, retry } from "./outbox.js";
import { KINDS, spelledOut } from "./words.js";

let asking = null;

export function showSaving() {
  const output = document.querySelector("#saving");
  outbox.addEventListener("change", () => {
    const { entries, trouble } = outbox;
    const refused = entries.find((entry) => entry.refusal);
    const kept = `${entries.length} ${entries.length === 1 ? "edit" : "edits"} kept in this browser`;
    if (!entries.length) [output.className, output.textContent] = ["saved", "All saved"];
    else if (refused) [output.className, output.textContent] = ["stuck", `Not saved: ${kept}`];
    else if (trouble)
      [output.className, output.textContent] = ["stuck", `${trouble.status ? trouble.message : "Offline:"} ${kept}`];
    else [output.className, output.textContent] = ["sending", "Saving…"];
    if (asking?.id !== refused?.edit.id) {
      asking?.box.close();
      asking = refused && { id: refused.edit.id, box: ask(refused) };
    }
  });
}

function ask(entry) {
  const { current, message } = entry.refusal;
  const mine = () => chainFrom(entry).at(-1).edit;
  const settle = (keepMine) => {
    const [chain, edit] = [chainFrom(entry), mine()];
    if (current) learn(current);
    if (keepMine) enqueue({ ...edit, id: newId(), base: current.edit });
    discard(chain);
  };
  const choices = current
    ? [button("Keep mine", null, () => settle(true)), button("Take theirs", null, () => settle(false))]
    : [button("Try again", null, () => retry(entry)), button("Discard my edit", null, () => settle(false))];
  const place = [KINDS[entry.edit.kind], entry.edit.item, entry.edit.agent].filter(Boolean).join(", ");
  const versions = { Yours: mine().value, ...(current && { [`Theirs (${current.author})`]: current.value }) };
  const box = dialog(
    current ? "Two versions of one label" : "An edit was not saved",
    // It has the focus, so that a key meant for the page chooses nothing.
    el("p", { tabindex: -1, autofocus: "" }, `${place}: ${message}`),
    sideBySide(versions),
    el("div", { class: "actions" }, choices),
  );
  box.setAttribute("closedby", "none");
  return box;
}

function sideBySide(versions) {
  const columns = Object.values(versions).map(spelledOut);
  const names = [...new Set(columns.flatMap(Object.keys))].filter((name) => columns.some((column) => column[name]));
  const rows = names.map((name) => {
    const texts = columns.map((column) => column[name] || "–");
    return [name, ...texts.map((text) => el(new Set(texts).size > 1 ? "mark" : "span", {}, text))];
  });
  return table(["", ...Object.keys(versions)], rows);
}
