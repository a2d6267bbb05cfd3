// Building elements. Text only ever becomes text nodes.

export function el(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "g", "rect", "circle"].includes(tag);
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value !== undefined && value !== null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

// Children may be nested in lists, and those that are false or null are skipped.
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// Keeps the children that have not changed, since a click is lost if its target is replaced meanwhile.
export function refill(node, ...children) {
  const fresh = [...el("div", {}, ...children).childNodes];
  if (fresh.length !== node.childNodes.length) return fill(node, fresh);
  fresh.forEach(
    (child, index) => child.isEqualNode(node.childNodes[index]) || node.childNodes[index].replaceWith(child),
  );
}

export const kbd = (key) => el("kbd", {}, key);

export const button = (text, key, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, key && kbd(key), text);

export const empty = (title, text, ...more) =>
  el("div", { class: "empty" }, el("h2", {}, title), el("p", {}, text), more);

export function table(header, rows) {
  const head = el(
    "tr",
    {},
    header.map((name) => el("th", {}, name)),
  );
  const body = rows.map((cells) =>
    el(
      "tr",
      {},
      cells.map((cell) => el("td", {}, cell)),
    ),
  );
  return el("table", {}, el("thead", {}, head), el("tbody", {}, body));
}

// Of [class, count] parts, out of `total`.
export const bar = (parts, total) =>
  el(
    "span",
    { class: "bar" },
    parts.map(([name, count]) => el("i", { class: name, style: { width: `${(100 * count) / (total || 1)}%` } })),
  );

export function dialog(title, ...children) {
  const node = el("dialog", { onclose: () => node.remove() }, el("h2", {}, title), children);
  document.body.append(node);
  node.showModal();
  return node;
}

// Resolves to whether the person agreed. A key that was meant for the page does not.
export function ask(title, text, yes) {
  return new Promise((resolve) => {
    const cancel = button("Cancel", "Esc", () => box.close(), { autofocus: "" });
    const agree = button(yes, null, () => box.close("yes"), { class: "primary" });
    const box = dialog(title, el("p", {}, text), el("div", { class: "actions" }, cancel, agree));
    box.addEventListener("close", () => resolve(box.returnValue === "yes"));
  });
}

// It stays open, with its text, until `submit` has succeeded.
export function askText(title, verb, submit) {
  const problem = el("p", { class: "warning", hidden: "" });
  const act = () =>
    submit(text.value).then(
      () => box.close(),
      ({ message }) => Object.assign(problem, { hidden: false, textContent: message }),
    );
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    act();
  };
  const text = el("textarea", { rows: 3, maxlength: 20000, onkeydown, "aria-label": "Comment" });
  const box = dialog(title, text, problem, el("div", { class: "actions" }, button(verb, "Enter", act)));
}

// Also if it is the page on show, which is then loaded afresh.
export function goTo(hash) {
  if (location.hash === hash) dispatchEvent(new Event("hashchange"));
  else location.hash = hash;
}

let hiding;
export function toast(text) {
  const node = Object.assign(document.querySelector("#toast"), { textContent: text, hidden: false });
  clearTimeout(hiding);
  hiding = setTimeout(() => (node.hidden = true), 3500);
}

// A choice that this browser keeps.
export function preference(name, otherwise) {
  return {
    get value() {
      return JSON.parse(localStorage.getItem(`alongside-${name}`)) ?? otherwise;
    },
    set value(value) {
      localStorage.setItem(`alongside-${name}`, JSON.stringify(value));
    },
  };
}
