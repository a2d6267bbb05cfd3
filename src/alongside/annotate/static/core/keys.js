// The page's keys, and the strip that shows them. A binding is [{key: action}, shown keys, their meaning].

import { el, fill, kbd, toast } from "./dom.js";

const REPEATING = /Arrow|Ctrl\+|^[+=-]$/; // held down, any other key would label what nobody has seen
let actions = {};

// Null while a page is loading.
export function bindKeys(bindings) {
  actions = bindings && Object.assign({}, ...bindings.map(([keys]) => keys));
  const hints = (bindings ?? []).filter(([, shown]) => shown);
  fill(
    document.querySelector("#keys"),
    hints.map(([, shown, meaning]) => el("span", {}, shown.split(" ").map(kbd), meaning)),
  );
}

function nameOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const digit = code.match(/^Digit([1-4])/)?.[1]; // on a French keyboard, these need Shift
  const name = digit ?? (key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key);
  const isShifted = shiftKey && /^[A-Z]/.test(name);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${isShifted ? "Shift+" : ""}${name}`;
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!key || document.querySelector("dialog:modal")) return;
  if (target.matches("input:not([type=range]), textarea, select")) return key === "Escape" && target.blur();
  if (key === "Enter" && target.matches("a, button")) return;
  const name = nameOf(event);
  if (!actions && /^(\w|Enter|Ctrl\+Z)$/.test(name)) toast("That key was not used, since this has not loaded yet.");
  if (!actions?.[name]) return;
  event.preventDefault();
  if (!event.repeat || REPEATING.test(name)) actions[name]();
});

// A clicked button would keep the focus, and take the next Enter for itself.
addEventListener("click", ({ target, detail }) => detail && target.closest("main button, #conflict button")?.blur());
addEventListener("unhandledrejection", ({ reason }) => toast(reason.message));
addEventListener("error", ({ message }) => toast(message));
