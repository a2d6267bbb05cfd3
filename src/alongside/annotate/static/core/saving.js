// Says whether everything is saved.

import { outbox } from "./outbox.js";

export function showSaving() {
  const output = document.querySelector("#saving");
  outbox.addEventListener("change", () => {
    const { entries, trouble } = outbox;
    const kept = `${entries.length} ${entries.length === 1 ? "edit" : "edits"} kept in this browser`;
    if (!entries.length) [output.className, output.textContent] = ["saved", "All saved"];
    else if (entries.some((entry) => entry.refusal))
      [output.className, output.textContent] = ["stuck", `Not saved: ${kept}`];
    else if (trouble)
      [output.className, output.textContent] = ["stuck", `${trouble.status ? trouble.message : "Offline:"} ${kept}`];
    else [output.className, output.textContent] = ["sending", "Saving…"];
  });
}
