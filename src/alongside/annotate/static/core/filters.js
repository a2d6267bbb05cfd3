// The filters and the pages of a long list. They live in the address, so Back and a reload keep them.

import { address } from "./api.js";
import { el } from "./dom.js";
import { count } from "./words.js";

// `texts` has a [value, text] for each choice.
export function filtersOf(route, filter) {
  const to = (more) => address(route, { ...filter, ...more });
  const tab = (name, [value, text]) =>
    el("a", { href: to({ [name]: value }), class: filter[name] === value && "here" }, text);
  const option = (name, [value, text]) => el("option", { value: value ?? "", selected: filter[name] === value }, text);
  return {
    tabs: (name, texts) =>
      el(
        "div",
        { class: "tabs" },
        texts.map((choice) => tab(name, choice)),
      ),
    menu: (name, title, texts) =>
      el(
        "select",
        { "aria-label": title, onchange: ({ target }) => (location.hash = to({ [name]: target.value || undefined })) },
        texts.map((choice) => option(name, choice)),
      ),
    pages(offset, { count: total, size }) {
      const link = (text, start) => el("a", { class: "button", href: to({ offset: start }) }, text);
      return (
        total > size && [
          offset > 0 && link("Previous", Math.max(offset - size, 0)),
          `${count(offset + 1)} to ${count(Math.min(offset + size, total))}`,
          offset + size < total && link("Next", offset + size),
        ]
      );
    },
  };
}
