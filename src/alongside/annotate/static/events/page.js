// Labelling one recording for one of CoMind's tasks.

import { address, get, project, remembering } from "../core/api.js";
import { el, fill, toast } from "../core/dom.js";
import { historyKey } from "../core/history.js";
import { instructionsKey } from "../core/instructions.js";
import { followOwn, undoKeys } from "../core/labels.js";
import { showsSuggestions, suggestionFor, suggestionsButton, toggleSuggestions } from "../core/suggestions.js";
import { KINDS } from "../core/words.js";
import { missingPage } from "../pages/missing.js";
import { boxEditor } from "./boxes.js";
import { Editor } from "./editor.js";
import { formOf } from "./form.js";
import { listOf } from "./list.js";
import { screenOf } from "./screen.js";
import { timelineOf } from "./timeline.js";
import { transportOf } from "./transport.js";

const recordingOf = remembering((kind, item) => get("recording", { kind, item }), 4);

export async function eventsPage(page, { kind, item, focus, review }) {
  const { root, signal } = page;
  const lacking = project.lacking[item];
  if (focus && (!lacking || lacking[kind]))
    return missingPage(page, { focus, review }, `recordings/${item}${lacking ? `/mp4s/${lacking[kind]}` : ""}`);
  const [recording, vocabulary, work] = await Promise.all([
    recordingOf(kind, item),
    get("nouns"),
    get("work"),
    review || followOwn(kind, item, signal),
  ]);
  if (signal.aborted) return;

  const screen = screenOf(item, project.tasks[kind], recording, signal);
  const editor = new Editor({ kind, item, playback: screen.playback, review, signal });
  const suggested = suggestionsOf(editor);
  const [form, timeline] = [
    formOf(editor, vocabulary),
    timelineOf(editor, recording.speech, () => suggested.intervals),
  ];
  const transport = transportOf(screen, suggested.node);
  const tab = (other) =>
    !lacking[other] &&
    el("a", { href: address("#/label", { kind: other, item }), class: other === kind && "here" }, KINDS[other]);
  const title = el(
    "div",
    { class: "title" },
    el("h1", { title: item }, review && `${KINDS[kind]} · `, item),
    !review && el("div", { class: "tabs" }, Object.keys(project.tasks).map(tab)),
    recording.problems.map((text) => el("p", { class: "warning prose" }, text)),
  );

  root.className = "workspace";
  fill(
    root,
    el("section", { class: "stage" }, screen.node, transport.node, timeline.node),
    el("aside", {}, title, review?.panel, form.node, !review && listOf(editor, work)),
  );
  const remove = () => editor.update(null);
  const labelling = [
    [{ Delete: remove, Backspace: remove }],
    [{ N: () => editor.create(), Escape: () => editor.choose(null) }, "N", "new"],
    [{ ArrowUp: () => editor.chooseNext(-1), ArrowDown: () => editor.chooseNext(1) }, "↑ ↓", "event"],
  ];
  page.keys([
    ...transport.keys,
    ...(review?.keys ?? labelling),
    [{ P: () => editor.choose(editor.id) }, "P", "its frame"],
    ...boxEditor(screen, editor),
    ...suggested.keys,
    form.keys,
    screen.keys,
    timeline.keys,
    undoKeys((id) => editor.choose(id), review?.undoLast),
    historyKey(() => editor.id),
    instructionsKey(kind),
  ]);
  screen.playback.go(0);
  editor.choose(focus?.id ?? editor.labels.at(-1)?.id);
}

// Intervals in which the two people's gaze meets. Only Enter makes an event of one.
function suggestionsOf(editor) {
  const { playback, kind, item } = editor;
  const suggested = { intervals: [], node: el("span"), keys: [] };
  if (!editor.isJoint || editor.review || project.person.hide_suggestions) return suggested;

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
    const interval = suggested.intervals.find(([start]) => start > playback.time);
    if (interval) playback.goToTime((interval[0] + interval[1]) / 2);
    else toast("There is no later suggestion.");
  }

  function take() {
    const interval = suggested.intervals.find(([start, end]) => start - 0.05 <= playback.time && playback.time <= end);
    if (interval) editor.createFor(interval);
    else toast("No interval is suggested here. J goes to the next.");
  }

  load();
  suggested.keys = [[{ J: next, Enter: take, H: toggle }, "J Enter", "suggestion"]];
  return suggested;
}
