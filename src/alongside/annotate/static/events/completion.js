// A text field that completes words. Enter saves what is typed, or the word chosen with the arrows. Escape keeps what was there.

import { el, fill } from "../core/dom.js";

const MOST = 50;

export function completingField(name, words, commit) {
  const input = el("input", {
    "aria-label": name,
    role: "combobox",
    autocomplete: "off",
    spellcheck: "false",
    maxlength: 100,
  });
  const list = el("ul", { class: "completions", role: "listbox", onmousedown: () => false });
  let [offered, marked, before, save] = [[], -1, "", null];
  const typed = () => input.value.trim().toLowerCase().replace(/\s+/g, " ");

  function offer() {
    const text = typed();
    const rank = (word) => (word === text ? 0 : word.startsWith(text) ? 1 : 2);
    offered = [...new Set(words())].filter((word) => word && word.includes(text));
    offered = offered.sort((one, other) => rank(one) - rank(other) || one.localeCompare(other)).slice(0, MOST);
    if (text && !offered.includes(text)) offered.unshift(text); // so that "pot" is never saved as "potato"
    marked = text ? 0 : -1;
    draw();
  }

  function draw() {
    const option = (word, index) =>
      el("li", { role: "option", class: index === marked && "here", onpointerdown: () => take(word) }, word);
    fill(list, offered.map(option));
    list.children[marked]?.scrollIntoView({ block: "nearest" });
  }

  function take(word) {
    input.value = word;
    input.blur();
  }

  input.onfocus = () => {
    [before, save] = [input.value, commit()];
    input.select();
    offer();
  };
  input.oninput = offer;
  input.onblur = () => {
    fill(list);
    if (typed() !== before) save(typed(), before);
  };
  input.onkeydown = (event) => {
    const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Tab" && marked >= 0) input.value = offered[marked];
    if (event.key === "Enter") take(offered[marked] ?? typed());
    else if (event.key === "Escape") take(before);
    else if (way && offered.length) {
      marked = (Math.max(marked, way > 0 ? -1 : 0) + way + offered.length) % offered.length;
      draw();
    } else return;
    event.preventDefault();
  };
  const show = (word) => input === document.activeElement || (input.value = word);
  return { input, show, node: el("div", { class: "completing" }, input, list) };
}
