// A key that decides also brings up the next thing. Pressed twice, it must not decide on that one unseen.

import { toast } from "./dom.js";

const DOUBLE_PRESS = 400; // ms
let last = -Infinity;

export function movedOn() {
  last = performance.now();
}

export function isTooSoon(isShown) {
  const isDouble = performance.now() - last < DOUBLE_PRESS;
  if (!isShown) toast("That key was not used, since this has not loaded yet.");
  else if (isDouble) toast("That key was not used, since it came straight after the last. Look, and press again.");
  return !isShown || isDouble;
}
