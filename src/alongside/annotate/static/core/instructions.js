// A kind's instructions, which reviewers can edit.

import { get, post, project } from "./api.js";
import { button, dialog, el, fill } from "./dom.js";
import { KINDS } from "./words.js";

export const instructionsKey = (kind) => [{ "?": () => showInstructions(kind) }, "?", "instructions"];

export async function showInstructions(kind) {
  let saved = await get(`instructions/${kind}`);
  const body = el("div");
  const box = dialog(`${KINDS[kind]}: instructions`, body);

  function read() {
    box.removeAttribute("closedby");
    const close = button("Close", "Esc", () => box.close());
    const actions = el("div", { class: "actions" }, project.reviews && button("Edit", null, edit), close);
    fill(
      body,
      el("p", { class: "prose" }, saved.text),
      saved.author && el("small", {}, `Edited by ${saved.author}`),
      actions,
    );
    close.focus();
  }

  function edit() {
    box.setAttribute("closedby", "none"); // Escape would throw the text away
    const text = el("textarea", { rows: 12, maxlength: 20000, "aria-label": "Instructions" }, saved.text);
    const problem = el("p", { class: "prose warning", hidden: "" });
    const save = async () => {
      try {
        saved = await post(`instructions/${kind}`, { text: text.value, base: saved.version });
        read();
      } catch ({ message, current }) {
        saved = current ?? saved;
        problem.hidden = false;
        problem.textContent = current ? `${message} Saving again replaces their text:\n\n${current.text}` : message;
      }
    };
    fill(
      body,
      text,
      problem,
      el("div", { class: "actions" }, button("Cancel", null, read), button("Save", null, save)),
    );
    text.focus();
  }

  read();
}
