// The person's events in this recording, and whether they have finished it.

import { address, post } from "../core/api.js";
import { el, fill, toast } from "../core/dom.js";
import { ownLabels } from "../core/labels.js";
import { chip, clock, gist } from "../core/words.js";

export function listOf(editor, work) {
  const { kind, item } = editor;
  const deleted = el("a", { href: address("#/list", { status: "deleted", kind, item }) });
  const [total, list, finished] = [el("span"), el("ol", { class: "list" }), el("input", { type: "checkbox" })];
  let shown;
  finished.checked = work.finished.some((row) => row.kind === kind && row.item === item);
  finished.onchange = async () => {
    const on = finished.checked;
    finished.blur();
    await post("finished", {}, { kind, item, on }).catch(({ message }) => {
      finished.checked = !on;
      toast(message);
    });
  };
  const row = ({ id, value, status }) =>
    el(
      "li",
      { class: id === editor.id && "here", onpointerdown: () => editor.choose(id) },
      el("time", {}, clock(value.time)),
      el("span", {}, gist(value)),
      chip(status),
    );
  editor.addEventListener("change", () => {
    const { labels } = editor;
    total.textContent = `Your events: ${labels.length}`;
    const gone = ownLabels(kind, item).length - labels.length;
    deleted.textContent = gone ? `${gone} deleted` : "";
    fill(list, labels.map(row));
    const here = list.querySelector(".here");
    if (here && shown !== editor.id) list.scrollTop = here.offsetTop - list.clientHeight / 2;
    shown = editor.id;
  });
  return [
    el(
      "h3",
      {},
      total,
      el("small", {}, deleted),
      el("label", { title: "You have finished this recording" }, finished, "Finished"),
    ),
    list,
  ];
}
