// Labels by their state, deleted ones too: one's own, or for a reviewer anybody's.

import { address, get, project } from "../core/api.js";
import { el, empty, fill, table } from "../core/dom.js";
import { filtersOf } from "../core/filters.js";
import { send } from "../core/outbox.js";
import { KINDS, PLACE, STATES, amount, chip, gist, makerOf, placeOf, when } from "../core/words.js";

export async function listPage({ root }, { status, kind, item, owner = project.person.name, offset = 0 }) {
  const filter = { status, kind, item, owner };
  await send();
  const [found, makers] = await Promise.all([
    get("list", { ...filter, owner: owner === "*" ? undefined : owner, offset }),
    project.reviews && get("makers"),
  ]);
  const { tabs, menu, pages } = filtersOf("#/list", filter);
  const rows = found.labels.map((label) => {
    const value = label.value ?? label.last_value;
    return [
      el("a", { href: address("#/label", { id: label.id }) }, gist(value)),
      ...placeOf({ ...label, value }),
      makerOf(label),
      chip(label.status),
      el("time", {}, when(label.changed)),
      label.status === "returned" && label.comment,
    ];
  });
  root.className = "sheet";
  fill(
    root,
    el(
      "div",
      { class: "row" },
      tabs("status", [[undefined, "All"], ...Object.entries(STATES)]),
      menu("kind", "Kind", [[undefined, "All kinds"], ...Object.entries(KINDS)]),
      makers && menu("owner", "Person", [["*", "Anybody"], ...makers.map((name) => [name, name])]),
    ),
    rows.length
      ? [
          el(
            "p",
            { class: "row" },
            el("span", { class: "grow" }, amount(found.count, "label"), item && ` in ${item}`),
            pages(Number(offset), found),
          ),
          el("div", { class: "card" }, table(["Label", ...PLACE, "By", "", "Changed", "Comment"], rows)),
        ]
      : empty(status ? `${STATES[status]}: none` : "No labels yet", status ? "Choose another state above." : ""),
  );
}
