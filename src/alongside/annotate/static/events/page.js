// Labelling one recording for one of CoMind's tasks.

import { address, get, post, project, remembering } from "../core/api.js";
import { el, fill, toast } from "../core/dom.js";
import { historyKey } from "../core/history.js";
import { instructionsKey } from "../core/instructions.js";
import { learn, loadOwn, undoKeys } from "../core/labels.js";
import { reviewOf, reviewersComment } from "../core/review.js";
import { showsSuggestions, suggestionFor, suggestionsButton, toggleSuggestions } from "../core/suggestions.js";
import { KINDS, chip, clock, gist, spelledOut } from "../core/words.js";
import { boxEditor } from "./boxes.js";
import { Editor } from "./editor.js";
import { formOf } from "./form.js";
import { screenOf } from "./screen.js";
import { timelineOf } from "./timeline.js";
import { transportOf } from "./transport.js";

const recordingOf = remembering((kind, item) => get("recording", { kind, item }), 4);

export async function eventsPage(page, { kind, item, focus, review }) {
  const { root, signal } = page;
  if (focus) learn(focus);
  if (review && !project.recordings.includes(item)) return withoutVideo(page, focus);
  const [recording, vocabulary, work] = await Promise.all([
    recordingOf(kind, item),
    get("nouns"),
    get("work"),
    review || loadOwn(kind, item),
  ]);
  if (signal.aborted) return;

  const screen = screenOf(item, project.tasks[kind], recording, signal);
  const editor = new Editor({ kind, item, deck: screen.deck, only: review ? focus.id : null, signal });
  const suggested = suggestionsOf(editor);
  const [form, timeline] = [
    formOf(editor, vocabulary),
    timelineOf(editor, recording.speech, () => suggested.intervals),
  ];
  const [transport, reviewing] = [transportOf(screen, suggested.node), review && reviewOf(focus.id, page)];
  const tabs = Object.keys(project.tasks).map((other) =>
    el("a", { href: address("#/label", { kind: other, item }), class: other === kind && "here" }, KINDS[other]),
  );
  const title = el(
    "div",
    { class: "title" },
    el("h1", { title: item }, review && `${KINDS[kind]} · `, item),
    !review && el("div", { class: "tabs" }, tabs),
  );

  root.className = "workspace";
  fill(
    root,
    el("section", { class: "stage" }, screen.node, transport.node, timeline.node),
    el("aside", {}, title, reviewing?.panel, form.node, !review && listOf(editor, work)),
  );
  const remove = () => editor.update(null);
  const choosing = [
    [{ N: () => editor.create(), Escape: () => editor.choose(null) }, "N", "new"],
    [{ ArrowUp: () => editor.chooseNext(-1), ArrowDown: () => editor.chooseNext(1) }, "↑ ↓", "event"],
  ];
  page.keys([
    ...transport.keys,
    ...(review ? [reviewing.keys] : choosing),
    [{ P: () => editor.choose(editor.id) }, "P", "its frame"],
    ...boxEditor(screen, editor),
    ...suggested.keys,
    form.keys,
    timeline.keys,
    [{ Delete: remove, Backspace: remove }],
    undoKeys((id) => editor.choose(id)),
    historyKey(() => editor.id),
    instructionsKey(kind),
  ]);
  screen.deck.go(0);
  editor.choose(focus?.id ?? editor.labels.at(-1)?.id);
}

// Intervals in which the two people's gaze meets. Only Enter makes an event of one.
function suggestionsOf(editor) {
  const { deck, kind, item } = editor;
  const suggested = { intervals: [], node: el("span"), keys: [] };
  if (!editor.isJoint || editor.only || project.person.hide_suggestions) return suggested;

  async function load() {
    fill(suggested.node, suggestionsButton(toggle));
    const found = await suggestionFor({ kind, item });
    suggested.intervals = (showsSuggestions() && found) || [];
    editor.changed();
  }

  function toggle() {
    toggleSuggestions();
    load();
  }

  function next() {
    const interval = suggested.intervals.find(([start]) => start > deck.time);
    if (interval) deck.goToTime((interval[0] + interval[1]) / 2);
    else toast("There is no later suggestion.");
  }

  function take() {
    const interval = suggested.intervals.find(([start, end]) => start - 0.05 <= deck.time && deck.time <= end);
    if (interval) editor.createFor(interval);
    else toast("No interval is suggested here. J goes to the next.");
  }

  load();
  suggested.keys = [[{ J: next, Enter: take, H: toggle }, "J Enter", "suggestion"]];
  return suggested;
}

function listOf(editor, work) {
  const { kind, item } = editor;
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
    fill(list, labels.map(row));
    const here = list.querySelector(".here");
    if (here && shown !== editor.id) list.scrollTop = here.offsetTop - list.clientHeight / 2;
    shown = editor.id;
  });
  return [el("h3", {}, total, el("label", {}, finished, "Recording finished")), list];
}

// An import may be of a recording that the project lacks.
function withoutVideo(page, label) {
  const reviewing = reviewOf(label.id, page);
  const fields = Object.entries(spelledOut(label.value)).filter(([, text]) => text);
  page.root.className = "sheet";
  fill(
    page.root,
    el("h2", {}, `${KINDS[label.kind]} in ${label.item}`),
    el("p", { class: "warning" }, `The project has no recordings/${label.item}, so there is no video to show.`),
    reviewing.panel,
    reviewersComment(label),
    fields.map(([name, text]) => el("p", { class: "prose" }, el("strong", {}, `${name}: `), text)),
  );
  page.keys([reviewing.keys, historyKey(() => label.id)]);
}
