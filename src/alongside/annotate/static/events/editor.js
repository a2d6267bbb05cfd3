// The events of one recording and task, which of them is chosen, and what can be done to it.

import { project } from "../core/api.js";
import { ask, toast } from "../core/dom.js";
import { change, labelOf, newId, ownLabels } from "../core/labels.js";
import { outbox } from "../core/outbox.js";
import { clock, gist } from "../core/words.js";
import { frameAt } from "./video.js";

const REACH = 10; // s from an event, beyond which a key is more likely a slip than meant for it
const BLANK = {
  end: null,
  boxes: [],
  cues: [],
  verb: "",
  noun: "",
  noun_level2: "",
  noun_level3: "",
  flow: "",
  initiator: "",
  note: "",
};

export class Editor extends EventTarget {
  id = null;
  isHeld = false; // while one of the chosen event's ends is dragged

  // In a `review`, only the labels of its item are shown, and none is made.
  constructor({ kind, item, playback, review, signal }) {
    super();
    Object.assign(this, { kind, item, playback, review, task: project.tasks[kind], isJoint: kind === "joint-attention" });
    outbox.addEventListener("change", () => this.changed(), { signal });
    playback.addEventListener("move", () => this.#letGoIfFar());
    review?.addEventListener("choose", () => review.id === this.id || this.choose(review.id));
  }

  get labels() {
    const labels = (this.review?.labels ?? ownLabels(this.kind, this.item)).filter((label) => label.value);
    return labels.sort((one, other) => one.value.frame - other.value.frame);
  }

  get #isFar() {
    const { event, playback } = this;
    return event && !this.isHeld && Math.max(event.start - playback.time, playback.time - (event.end ?? event.time)) > REACH;
  }

  // An event without an end stays chosen, since its end is still to be found.
  #letGoIfFar() {
    const isTyping = document.activeElement.matches("aside :is(input, textarea)");
    if (this.#isFar && this.event.end !== null && !this.review && !isTyping) this.choose(null);
  }

  get event() {
    return labelOf(this.id)?.value;
  }

  missing(event) {
    return this.task.required.filter((name) => event[name] === null || event[name].length === 0);
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  choose(id) {
    this.id = id;
    this.review?.choose(id);
    if (this.event) this.playback.go(this.event.frame);
    this.changed();
  }

  chooseNext(way) {
    const labels = way > 0 ? this.labels : this.labels.reverse();
    const isAtChosen = this.event?.frame === this.playback.frame;
    const next = isAtChosen
      ? labels[labels.findIndex((label) => label.id === this.id) + 1]
      : labels.find((label) => way * (label.value.frame - this.playback.frame) >= 0);
    if (next) this.choose(next.id);
  }

  // Null deletes the event.
  update(fields, gesture) {
    const { id, kind, item, event } = this;
    if (!event) return toast("No event is chosen. N begins one, and ↑ chooses the last before this frame.");
    const apply = () => change({ id, kind, item }, fields && { ...event, ...fields }, { gesture, before: event });
    const getsItsEnd = this.isJoint && event.end === null && Object.keys(fields ?? {}).join() === "end";
    if (!this.#isFar || getsItsEnd) return apply();
    const text = `The chosen event, ${gist(event)} at ${clock(event.time)}, is far from the frame on show.`;
    ask("Change an event that is out of view?", text, fields ? "Change it" : "Delete it").then((yes) => yes && apply());
  }

  create(fields = {}) {
    if (this.review) return toast("In a review, you can only change the labels on show.");
    const { frame, time } = this.playback;
    this.id = newId();
    change({ id: this.id, kind: this.kind, item: this.item }, { frame, time, start: time, ...BLANK, ...fields });
    this.playback.go(this.event.frame);
  }

  createFor([start, end]) {
    const { times } = this.playback;
    const [first, last] = [start, end].map((time) => frameAt(times, time));
    const frame = Math.min(Math.max(this.playback.frame, first), last);
    this.create({ frame, time: times[frame], start: times[first], end: times[last] });
  }

  // The ends of joint attention enclose its prediction frame. The other tasks start at theirs.
  setFrame(boxes = this.event?.boxes) {
    if (!this.event) return this.update();
    const { frame, time } = this.playback;
    const { start, end } = this.event;
    if (this.isJoint)
      this.update({ frame, time, boxes, start: Math.min(start, time), end: end === null ? null : Math.max(end, time) });
    else this.update({ frame, time, boxes, start: time, end: end > time ? end : null });
  }

  setEdge(name, time = this.playback.time) {
    if (!this.event) return this.update();
    const { event } = this;
    if (name === "start" && !this.isJoint) return this.setFrame();
    const isInOrder = name === "start" ? time <= event.time : this.isJoint ? time >= event.time : time > event.time;
    if (isInOrder) this.update({ [name]: time });
    else
      toast(`The ${name} must be ${name === "start" ? "before" : "after"} the prediction frame. F moves that frame.`);
  }

  // A box drawn away from the chosen event's prediction frame.
  boxOnThisFrame(box) {
    const { event, playback } = this;
    const isWithin = event && event.start <= playback.time && playback.time <= (event.end ?? event.time);
    if (!event || (!isWithin && !this.missing(event).length)) this.create({ boxes: [box] });
    else if (this.isJoint && !event.boxes.length) this.setFrame([box]);
    else toast("Boxes go on the prediction frame. P shows it, F makes it this one, and N begins another event.");
  }

  toggleCue(cue) {
    const cues = this.event?.cues ?? [];
    const goWithIt = (other) => this.kind !== "anticipation" || (other !== "implicit" && cue !== "implicit");
    this.update({
      cues: cues.includes(cue) ? cues.filter((other) => other !== cue) : [...cues.filter(goWithIt), cue].sort(),
    });
  }
}
