// A reviewer's comment on a label, and its author's reply.

import { post, project } from "./api.js";
import { askText, button, el } from "./dom.js";
import { labelOf, learn } from "./labels.js";
import { send } from "./outbox.js";
import { makerOf } from "./words.js";

export function commentsOn(label) {
  if (!label?.comment || !["returned", "submitted", "draft", "unsent"].includes(label.status)) return null;
  const line = (name, text) => text && el("p", { class: "prose" }, el("strong", {}, `${name}: `), text);
  const mayReply = label.owner === project.person.name && ["returned", "submitted"].includes(label.status);
  const text = label.status === "returned" ? "Resubmit as it is" : "Reply";
  return el(
    "div",
    { class: "warning", "data-id": label.id },
    line("Reviewer", label.comment),
    line(makerOf(label), label.reply),
    mayReply && button(text, null, () => reply(label.id)),
  );
}

const reply = (id) =>
  askText("Your reply to the reviewer, if any", "Resubmit", async (comment) => {
    await send();
    try {
      learn([await post("replies", { label: id, version: labelOf(id).version, comment })]);
    } catch (refusal) {
      if (refusal.current) learn([refusal.current]);
      throw refusal;
    }
  });
