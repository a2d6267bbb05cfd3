// Labels by their state: everybody's for a reviewer, and else one's own.

import { address, get, project } from "../core/api.js";
import { el, empty, fill, kbd, table } from "../core/dom.js";
import { queue } from "../core/review.js";
import { KINDS, STATES, clock, count, gist, makerOf, when } from "../core/words.js";

export async function queuePage(page, { status = project.reviews ? "submitted" : "returned", kind, owner }) {
  const filter = { status, kind, owner };
  const found = await get("queue", filter);
  Object.assign(queue, { filter, passed: new Set() });
  const review = project.reviews && owner !== project.person.name ? 1 : undefined;
  const linkTo = (label) => address("#/label", { id: label.id, review });
  const tabs = (name, texts) =>
    el(
      "div",
      { class: "tabs" },
      texts.map(([value, text]) =>
        el(
          "a",
          { href: address("#/queue", { ...filter, [name]: value }), class: filter[name] === value && "here" },
          text,
        ),
      ),
    );
  const rows = found.labels.map((label) => [
    el("a", { href: linkTo(label) }, gist(label.value)),
    KINDS[label.kind].replace(" ", "\u00a0"),
    el("span", { class: "clipped", title: label.item }, label.item.split("/").at(-1)),
    label.agent ? `Person\u00a0${label.agent}` : label.value && clock(label.value.time),
    makerOf(label),
    el("time", {}, when(label.changed)),
    label.comment,
  ]);
  const open = () => rows.length && (location.hash = linkTo(found.labels[0]));
  const amount = `${found.count > rows.length ? `The oldest ${rows.length} of ` : ""}${count(found.count)} ${found.count === 1 ? "label" : "labels"}`;
  page.root.className = "sheet";
  fill(
    page.root,
    el(
      "div",
      { class: "row" },
      tabs("status", Object.entries(STATES)),
      tabs("kind", [[undefined, "All"], ...Object.entries(KINDS)]),
    ),
    rows.length
      ? [
          el(
            "p",
            { class: "row" },
            el("button", { class: "primary", onclick: open }, kbd("Enter"), "Open the first"),
            amount,
            owner && ` by ${owner}`,
          ),
          el("div", { class: "card" }, table(["Label", "Kind", "Scene or recording", "", "By", "Changed", "Comment"], rows)),
        ]
      : empty(
          `${STATES[status]}: none`,
          status === "submitted" ? "A label comes here as soon as it is complete." : "Choose another state above.",
        ),
  );
  page.keys([[{ Enter: open }]]);
}
