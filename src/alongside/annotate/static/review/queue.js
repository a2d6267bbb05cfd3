// The tracks and events that people have labelled, for a reviewer to decide on.

import { get } from "../core/api.js";
import { ask, button, el, empty, fill, goTo, table } from "../core/dom.js";
import { filtersOf } from "../core/filters.js";
import { movedOn } from "../core/pace.js";
import { KINDS, PLACE, STATES, amount, chip, count, gist, makerOf, placeOf } from "../core/words.js";
import { acceptAll, itemPage, undoLast } from "./decisions.js";

const ITEM_STATES = { open: "To review", accepted: "Accepted", returned: "Returned", rejected: "Rejected", any: "All" };
const ANSWERS = { differ: "Differ", agree: "Agree", single: "Only one" };

export async function queuePage(page, { state = "open", kind, answers, person, other, offset = 0 }) {
  const filter = { state: state === "any" ? undefined : state, kind, answers, person, other };
  // Everybody must agree, not only the two people of a filter.
  const agreeing = state === "open" &&
    !other &&
    [undefined, "agree"].includes(answers) && { ...filter, answers: "agree" };
  const [found, makers, agreed] = await Promise.all([
    get("items", { ...filter, offset }),
    get("makers"),
    agreeing && get("items", { ...agreeing, limit: 1 }),
  ]);
  const { tabs, menu, pages } = filtersOf("#/queue", { ...filter, state });
  const people = makers.map((name) => [name, name]);
  const linkTo = (item) => itemPage(item.best ?? item.labels[0].id, filter);

  function open() {
    movedOn();
    if (found.items.length) location.hash = linkTo(found.items[0]);
  }

  async function acceptAgreeing() {
    const text =
      "Their labels make the same choices, and their boxes overlap. Of an event, the times and boxes of the oldest label are kept.";
    if (!(await ask(`Accept ${amount(agreed.count, "item")}?`, text, "Accept"))) return;
    await acceptAll(async (offset) => (await get("items", { ...agreeing, offset })).items);
    goTo(location.hash);
  }

  const answer = (label) =>
    el(
      "span",
      { class: `answer ${label.status}`, title: STATES[label.status] },
      el("small", {}, `${makerOf(label)}: `),
      gist(label.value),
    );
  const rows = found.items.map((item) => [
    ...placeOf(item.labels[0]),
    el("a", { href: linkTo(item) }, item.labels.map(answer)),
    item.answers === "differ" ? el("mark", {}, "differ") : item.answers === "agree" && "agree",
    chip(item.state === "open" ? "submitted" : item.state),
  ]);
  page.root.className = "sheet";
  fill(
    page.root,
    el(
      "div",
      { class: "row" },
      tabs("state", Object.entries(ITEM_STATES)),
      tabs("answers", [[undefined, "Any answers"], ...Object.entries(ANSWERS)]),
      menu("kind", "Kind", [[undefined, "All kinds"], ...Object.entries(KINDS)]),
      menu("person", "Person", [[undefined, "Anybody"], ...people]),
      (person || other) && menu("other", "Other person", [[undefined, "and anybody"], ...people]),
    ),
    rows.length
      ? [
          el(
            "p",
            { class: "row" },
            button("Open the first", "Enter", open, { class: "primary" }),
            agreed?.count > 0 && button(`Accept the ${count(agreed.count)} on which all agree`, null, acceptAgreeing),
            el("span", { class: "grow" }, amount(found.count, "item")),
            pages(Number(offset), found),
          ),
          el("div", { class: "card" }, table([...PLACE, "Answers", "", ""], rows)),
        ]
      : empty(`${ITEM_STATES[state]}: none`, "A track or event comes here as soon as a label of it is complete."),
  );
  page.keys([[{ Enter: open }], [{ "Ctrl+Z": undoLast }, "Ctrl+Z", "undo the last decision"]]);
}
