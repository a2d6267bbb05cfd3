// One item under review: everybody's answers side by side, and one decision.

import { address, get, project } from "../core/api.js";
import { askText, button, el, goTo, refill, toast } from "../core/dom.js";
import { labelOf, learn } from "../core/labels.js";
import { outbox, send } from "../core/outbox.js";
import { isTooSoon, movedOn } from "../core/pace.js";
import { chip, makerOf, sideBySide } from "../core/words.js";
import { decide, itemPage, undoLast, versionsOf } from "./decisions.js";

export class Review extends EventTarget {
  panel = el("section", { class: "review" });
  isShown = () => true; // the page says whether its track or frame has loaded
  undoLast = undoLast;
  #isBusy = false;
  #loaded = [];

  // `id` is the label on show, and `filter` that of the queue, by which the next item is found.
  constructor(id, filter, signal) {
    super();
    Object.assign(this, { id, filter, signal });
    outbox.addEventListener("change", () => this.ids && this.#draw(), { signal });
  }

  get labels() {
    return this.ids.map(labelOf);
  }

  get keys() {
    const step = (way) => () => this.choose(this.ids.at((this.ids.indexOf(this.id) + way) % this.ids.length));
    const actions = Object.fromEntries(this.#actions().map(([, key, act]) => [key, act]));
    return [[actions], [{ ArrowUp: step(-1), ArrowDown: step(1) }, "↑ ↓", "answer"]];
  }

  async load() {
    const { labels } = await get(`items/${this.id}`);
    this.ids = labels.map((label) => label.id);
    this.#loaded = labels;
    learn(labels);
    return this;
  }

  choose(id) {
    this.id = id;
    this.#draw();
    this.dispatchEvent(new Event("choose"));
  }

  // The response of whoever gave it, or else the reviewer's own.
  acceptResponse(response) {
    const given = [labelOf(this.id), ...this.labels].find((label) => label.value?.response === response);
    return this.#press(given ? { action: "accept", label: given.id } : { action: "accept", value: { response } });
  }

  #actions() {
    const onShown = (action) => () => this.#press({ action, label: this.id });
    const askWhy = () =>
      askText(`What should ${makerOf(labelOf(this.id))} change?`, "Return", (comment) =>
        this.#decide({ action: "return", label: this.id, comment }),
      );
    const isDecided = this.labels.some(({ status }) => ["accepted", "returned", "rejected"].includes(status));
    const maySeparate = this.ids.length > 1 && labelOf(this.id).kind !== "response";
    return [
      ["Accept", "A", onShown("accept"), true, "Accept the answer on show, in place of the others"],
      ["Return", "R", askWhy, true, "Send the answer on show back to its author"],
      ["Reject all", "Q", onShown("reject"), true, "None of the answers is to be exported"],
      ["Skip", "K", () => this.#next(), true],
      ["Accept separately", "E", onShown("separate"), maySeparate, "The answer on show is of another event"],
      ["Undo the decision", "U", onShown("undo"), isDecided],
    ];
  }

  #draw() {
    const heading = (label) => [
      button(makerOf(label), null, () => this.choose(label.id), {
        "aria-pressed": String(label.id === this.id),
        "data-id": label.id,
      }),
      chip(label.status),
      this.#correction(label),
    ];
    const answers = sideBySide(
      this.labels.map((label) => [heading(label), label.value]),
      ["Boxes", "Note"], // they are on the picture and in the form
    );
    const offered = this.#actions().filter(([, , , isOffered]) => isOffered);
    const buttons = offered.map(([text, key, act, , title]) =>
      button(text, key, act, { title, class: key === "A" && "primary" }),
    );
    refill(this.panel, el("div", { class: "scroll" }, answers), el("div", { class: "options" }, buttons));
  }

  #correction(label) {
    const { edit, author } = this.#loaded.find(({ id }) => id === label.id);
    const editor = label.edit === edit ? author : project.person.name;
    return editor && editor !== makerOf(label) && el("small", {}, ` edited by ${editor}`);
  }

  #press(decision) {
    if (!isTooSoon(this.isShown() && !this.#isBusy)) this.#decide(decision).catch(({ message }) => toast(message));
  }

  async #decide(decision) {
    this.#isBusy = true;
    try {
      await send();
      if (this.labels.some((label) => label.status === "unsent")) throw new Error("Your edit is not saved yet.");
      const rest = this.ids.find((id) => id !== this.id);
      await decide({ ...decision, seen: versionsOf(this.labels) });
      movedOn();
      if (decision.action === "undo") await this.load();
      else if (decision.action === "separate" && rest) goTo(itemPage(rest, this.filter));
      else await this.#next();
    } catch (refusal) {
      if (!refusal.current) throw refusal;
      await this.load();
      throw new Error(`${refusal.message} Look at it again.`);
    } finally {
      this.#isBusy = false;
    }
  }

  async #next() {
    const [item] = (await get("items", { ...this.filter, after: this.id, limit: 1 })).items;
    if (this.signal.aborted) return;
    const { state = "any", ...rest } = this.filter;
    location.hash = item
      ? itemPage(item.best ?? item.labels[0].id, this.filter)
      : address("#/queue", { state, ...rest });
  }
}
