// The note's text field. It saves when typing pauses, and shows what others add even while it has the focus.

import { el } from "../core/dom.js";

const TYPING_PAUSE = 700; // ms

// `begin` returns a function that saves a text, given the one from which it was typed.
export function noteField(begin) {
  const input = el("textarea", { rows: 1, maxlength: 20000, "aria-label": "Note" });
  let [base, save, waiting] = ["", null, null];

  function commit() {
    clearTimeout(waiting);
    const [before, typed] = [base, input.value];
    base = typed;
    if (typed !== before) save(typed, before);
  }

  function show(text) {
    if (input.value !== base || text === base) return; // what is being typed is merged once it is saved
    const [caret, isSelecting] = [input.selectionStart, input.selectionStart !== input.selectionEnd];
    const place = text.startsWith(base.slice(0, caret)) ? caret : Math.max(caret + text.length - base.length, 0);
    input.value = text;
    base = input.value;
    if (input === document.activeElement && !isSelecting) input.setSelectionRange(place, place);
  }

  input.onfocus = () => (save = begin());
  input.onblur = commit;
  input.oninput = () => {
    clearTimeout(waiting);
    waiting = setTimeout(commit, TYPING_PAUSE);
  };
  return { input, show };
}
