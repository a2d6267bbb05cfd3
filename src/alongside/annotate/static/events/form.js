// The chosen event's fields, as its task has them.

import { project } from "../core/api.js";
import { commentsOn } from "../core/comments.js";
import { button, el, fill, kbd, refill } from "../core/dom.js";
import { restoreDeleted } from "../core/history.js";
import { change, labelOf } from "../core/labels.js";
import { FLOWS, SIDES, chip, clock, makerOf } from "../core/words.js";
import { completingField } from "./completion.js";
import { frameAt } from "./video.js";
import { noteField } from "./note.js";

const ENDS = { "joint-attention": "End", anticipation: "Action", handover: "Handover" };

export function formOf(editor, { nouns, level2, level3 }) {
  const { task, kind, playback, isJoint } = editor;
  const has = (name) => task.required.includes(name);
  const [heading, times, choices, nothing] = [el("div"), el("div"), el("div"), el("div", { class: "empty" })];
  const row = (title, key, ...content) =>
    el("div", { class: "field" }, el("span", {}, key && kbd(key), title), content);

  // Text goes to the event for which it was begun, even if a click has chosen another since. It is saved
  // as a change to the text that it was typed over, so that the server sees if somebody else changed that.
  const saving = (fieldsOf) => () => {
    const [{ id, event }, gesture] = [editor, Symbol()];
    return (text, old) => {
      const [now, fields] = [labelOf(id).value ?? event, fieldsOf(text)];
      const before = { ...now, [Object.keys(fields)[0]]: old };
      change(labelOf(id), { ...now, ...fields }, { gesture, before });
    };
  };
  const withLevels = (noun) => ({ noun, noun_level2: nouns[noun]?.[0] ?? "", noun_level3: nouns[noun]?.[1] ?? "" });
  const level = (index, name, more) =>
    completingField(
      `Level ${index + 2}`,
      () => [...more, ...Object.values(nouns).map((above) => above[index])],
      saving((word) => ({ [name]: word })),
    );
  const fields = {
    verb: completingField(
      "Verb",
      () => project.verbs,
      saving((verb) => ({ verb })),
    ),
    noun: completingField("Object", () => Object.keys(nouns), saving(withLevels)),
    noun_level2: level(0, "noun_level2", level2),
    noun_level3: level(1, "noun_level3", level3),
    note: noteField(saving((note) => ({ note }))),
  };
  fields.noun_level2.input.placeholder = "level 2";
  fields.noun_level3.input.placeholder = "level 3";
  const rows = {
    verb: has("verb") && row("Verb", "V", fields.verb.node),
    noun: row("Object", "W", fields.noun.node),
    levels: row("", null, fields.noun_level2.node, fields.noun_level3.node),
    note: row("Note", "M", fields.note.input),
  };
  const body = el("div", { class: "form" }, heading, times, choices, Object.values(rows));

  const pressed = (isOn) => ({ "aria-pressed": String(isOn) });
  const options = (name, texts) =>
    Object.entries(texts).map(([value, text]) =>
      button(text, null, () => editor.update({ [name]: value }), pressed(editor.event[name] === value)),
    );
  const cycle = (name, texts) => () =>
    has(name) && editor.update({ [name]: Object.keys(texts).find((value) => value !== editor.event?.[name]) });

  function moment(title, key, time, set, extra) {
    const shown =
      time !== null &&
      button(`${clock(time)} · ${frameAt(playback.times, time)}`, null, () => playback.goToTime(time), {
        class: "link",
        title: "Show this frame",
      });
    return row(
      title,
      key,
      shown,
      extra && el("small", {}, extra),
      button("Set", null, set, { class: "set", title: "Set it to the frame on show" }),
    );
  }

  function draw() {
    const { event } = editor;
    [body.hidden, nothing.hidden] = [!event, Boolean(event)];
    const label = labelOf(editor.id);
    if (!event) return refill(nothing, label ? deleted(label.id) : begin());
    const lacking = editor
      .missing(event)
      .map(
        (name) =>
          ({ end: `${ENDS[kind].toLowerCase()} time`, boxes: "box", cues: "cue", noun: "object" })[name] ?? name,
      );
    const doubt = doubtAbout(editor);
    if (event.noun && (event.noun_level2 || !nouns[event.noun]))
      nouns[event.noun] = [event.noun_level2, event.noun_level3];
    refill(
      heading,
      el(
        "h2",
        {},
        editor.review ? `Answer of ${makerOf(label)}` : ["Event", chip(label.status)],
        !editor.review && button("Delete", null, () => editor.update(null), { class: "set" }),
      ),
      commentsOn(label),
      el("p", { class: "note", id: "lacking" }, lacking.length ? `Still needs: ${lacking.join(", ")}` : "Complete"),
      doubt && el("p", { class: "warning" }, doubt),
    );
    const ahead = !isJoint && event.end !== null && `+${(event.end - event.start).toFixed(2)} s`;
    refill(
      times,
      isJoint && moment("Start", "I", event.start, () => editor.setEdge("start")),
      moment("Prediction", "F", event.time, () => editor.setFrame()),
      moment(ENDS[kind], "O", event.end, () => editor.setEdge("end"), ahead),
    );
    const cues = task.cues.map((cue, index) =>
      button(cue, String(index + 1), () => editor.toggleCue(cue), pressed(event.cues.includes(cue))),
    );
    refill(
      choices,
      el("div", { class: "options" }, cues),
      has("flow") && row("Flow", "D", options("flow", FLOWS)),
      has("initiator") && row("Initiator", "T", options("initiator", SIDES)),
    );
    for (const [name, field] of Object.entries(fields)) field.show(event[name]);
  }

  const begin = () => [
    el("p", {}, "Find the moment, then draw a box on it, or"),
    button("Begin an event", "N", () => editor.create(), { class: "primary" }),
  ];
  const deleted = (id) => [
    el("p", {}, "This event is deleted."),
    button("Restore it", null, () => restoreDeleted(id).then(() => editor.choose(id)), { "data-id": id }),
  ];
  editor.addEventListener("change", draw);
  const focus = (name) => () => (editor.event ? fields[name].input.focus() : editor.update());
  const keys = {
    V: focus("verb"),
    W: focus("noun"),
    M: focus("note"),
    D: cycle("flow", FLOWS),
    T: cycle("initiator", SIDES),
  };
  task.cues.forEach((cue, index) => (keys[index + 1] = () => editor.toggleCue(cue)));
  Object.assign(keys, { I: () => editor.setEdge("start"), O: () => editor.setEdge("end"), F: () => editor.setFrame() });
  return { node: el("section", {}, body, nothing), keys: [keys] };
}

// What can be saved, but is most likely a slip.
function doubtAbout({ event, kind, task, labels, review }) {
  const [x, , width] = event.boxes[0] ?? [];
  if (!review && labels.filter((label) => label.value.frame === event.frame).length > 1)
    return "Another event has this prediction frame, and an export holds only one. Move either by a frame.";
  if (event.flow && x !== undefined && x + width / 2 < task.size[0] / 2 !== (event.flow === "ltr"))
    return "The box belongs in the giver's view.";
  if (event.verb && !project.verbs.includes(event.verb)) return `"${event.verb}" is none of the taxonomy's verbs.`;
  if (kind === "anticipation" && event.end - event.start > 10) return "The action should follow within 10 s.";
}
