// Speech, suggestions and events along the time. Click or drag to seek, and drag the chosen event's ends.

import { el, fill } from "../core/dom.js";
import { clock, gist, makerOf } from "../core/words.js";

const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600]; // s
const CLICK = 3; // px that the pointer may move in a click
const ROWS = 3; // at most, for events that overlap
const ROW_HEIGHT = 1.45; // rem, as in events.css

export function timelineOf(editor, speech, suggestions) {
  const { playback } = editor;
  const whole = Math.max(playback.times.at(-1), 0.1);
  const [lanes, head, marks, thumb] = [el("div"), el("i", { class: "head" }), el("div"), el("i", { class: "window" })];
  const names = el("div", { class: "names" });
  const detail = el("div", { class: "detail" }, names, lanes, head);
  const overview = el("div", { class: "overview", title: "The whole recording" }, marks, thumb);
  let [from, span, chosen] = [0, Math.min(whole, 24), null];

  const percent = (share) => `${100 * share}%`;
  const stretch = (start, end, origin = from, length = span) => ({
    left: percent((start - origin) / length),
    width: percent((end - start) / length),
  });
  const isSeen = ([start, end]) => end >= from && start <= from + span;
  const endsOf = ({ value }) => [value.start, value.end ?? value.time];
  const lane = (name, content) => el("div", { class: `lane ${name}` }, content);

  function ticks() {
    const step = TICKS.find((one) => span / one <= 12) ?? span;
    const times = Array.from({ length: 13 }, (_, index) => (Math.ceil(from / step) + index) * step);
    return times.map((time) =>
      el("span", { style: stretch(time, time + step) }, clock(time).slice(0, step < 1 ? -1 : -3)),
    );
  }

  function events(labels) {
    const busyUntil = Array(ROWS).fill(-Infinity);
    const bars = labels.map((label) => {
      const [start, end] = endsOf(label);
      const row = Math.max(
        busyUntil.findIndex((time) => time < start),
        0,
      );
      busyUntil[row] = end;
      if (!isSeen([start, end])) return null; // it has its row all the same, so that the height stays
      const isChosen = label.id === editor.id;
      const grips =
        isChosen &&
        ["start", "end"]
          .filter((name) => editor.isJoint || name === "end")
          .map((name) => el("u", { class: name, "data-edge": name }));
      const style = { ...stretch(start, end), top: `${row * ROW_HEIGHT}rem` };
      const keyFrame = el("i", { style: { left: percent((label.value.time - start) / (end - start || 1)) } });
      return el(
        "div",
        { class: `event ${label.status} ${isChosen ? "here" : ""}`, style, "data-id": label.id },
        el("em", {}, editor.review && `${makerOf(label)}: `, gist(label.value)),
        keyFrame,
        grips,
      );
    });
    const node = lane("events", bars);
    node.style.height = `${0.3 + ROW_HEIGHT * Math.max(busyUntil.filter(Number.isFinite).length, 1)}rem`;
    return node;
  }

  function draw() {
    const { labels } = editor;
    const said = (segments) =>
      segments
        .filter(isSeen)
        .map(([start, end, text]) => el("span", { style: stretch(start, end), title: text }, text));
    fill(
      lanes,
      lane("ruler", ticks()),
      Object.entries(speech).map(([role, segments]) => lane(role, said(segments))),
      suggestions().length > 0 &&
        lane(
          "suggested",
          suggestions()
            .filter(isSeen)
            .map(([start, end]) => el("span", { style: stretch(start, end) }, "gaze")),
        ),
      events(labels),
    );
    fill(
      names,
      [...lanes.children].map(({ classList: [, name] }) => lane("", name !== "ruler" && name)),
    );
    fill(
      marks,
      labels.map((label) => el("i", { class: label.status, style: stretch(...endsOf(label), 0, whole) })),
    );
    Object.assign(thumb.style, stretch(from, from + span, 0, whole));
    head.style.left = percent((playback.time - from) / span);
  }

  function look(start, length = span) {
    span = Math.min(Math.max(length, 1), whole);
    from = Math.min(Math.max(start, 0), whole - span);
    draw();
  }

  const zoom = (factor, about = playback.time) => look(about - (about - from) * factor, span * factor);
  const shareOf = (event) =>
    Math.min(Math.max((event.clientX - detail.getBoundingClientRect().left) / detail.clientWidth, 0), 1);

  function scrub(node, timeOf) {
    node.onpointerdown = (event) => {
      const { edge } = event.target.dataset;
      const id = event.target.closest("[data-id]")?.dataset.id;
      if (id && id !== editor.id) return editor.choose(id);
      node.setPointerCapture(event.pointerId);
      editor.isHeld = Boolean(edge);
      let isDragged = !edge; // a click on an end only shows it
      node.onpointermove = (move) => {
        isDragged ||= Math.abs(move.clientX - event.clientX) > CLICK;
        playback.goToTime(isDragged ? timeOf(shareOf(move)) : (editor.event[edge] ?? editor.event.time));
      };
      node.onlostpointercapture = () => {
        node.onpointermove = null;
        if (edge && isDragged) editor.setEdge(edge);
        editor.isHeld = false;
      };
      node.onpointermove(event);
    };
  }

  scrub(detail, (share) => from + share * span);
  scrub(overview, (share) => share * whole);
  detail.onwheel = (event) => {
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) look(from + (event.deltaX / detail.clientWidth) * span);
    else zoom(1.002 ** event.deltaY, from + shareOf(event) * span);
  };
  playback.addEventListener("move", () => {
    if (playback.time < from - 0.1 || playback.time > from + span) look(playback.time - span / 2);
    head.style.left = percent((playback.time - from) / span);
  });
  editor.addEventListener("change", () => {
    const isNewlyChosen = chosen !== (chosen = editor.id);
    if (isNewlyChosen && editor.event?.end > from + span) look(editor.event.time - span / 4);
    else draw();
  });
  const keys = [{ "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2) }, "+ −", "timeline"];
  return { node: el("div", { class: "timeline" }, detail, overview), keys };
}
