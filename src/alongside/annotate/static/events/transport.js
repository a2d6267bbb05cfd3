// Playing and stepping, and the switches for what is shown.

import { button, el, fill, kbd } from "../core/dom.js";
import { clock } from "../core/words.js";

export function transportOf({ deck, shows, has, toggle }, extra) {
  const [play, speed] = [
    button("", null, () => deck.toggle(), { class: "play" }),
    button("", null, () => deck.changeSpeed()),
  ];
  const frame = el("input", { type: "number", min: 0, max: deck.times.length - 1, "aria-label": "Frame" });
  const [time, state] = [el("output"), el("small")];
  const switches = {
    gaze: button("Gaze", "G", () => toggle("gaze")),
    speech: button("Subtitles", "C", () => toggle("speech")),
  };
  let drawn;

  frame.onchange = () => deck.go(Math.round(Number(frame.value)));
  frame.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    frame.onchange();
    frame.blur(); // or the next digit would change the frame, and set no cue
  };
  deck.addEventListener("move", () => {
    if (frame !== document.activeElement) frame.value = deck.frame;
    time.textContent = `${clock(deck.time)} / ${clock(deck.times.at(-1))}`;
    state.textContent = deck.isExact || deck.isPlaying ? "" : "seeking…";
    for (const [name, node] of Object.entries(switches)) node.setAttribute("aria-pressed", shows[name].value);
    if (drawn === (drawn = `${deck.isPlaying} ${deck.speed}`)) return; // a click needs its target to stay
    fill(play, deck.isPlaying ? "Pause" : "Play");
    fill(speed, kbd("S"), `${deck.speed}×`);
  });

  const step = (frames) => () => deck.go(deck.frame + frames);
  const skip = (seconds) => () => deck.goToTime(deck.time + seconds);
  const offered = Object.keys(switches)
    .filter((name) => has[name])
    .map((name) => switches[name]);
  return {
    node: el("div", { class: "transport" }, play, speed, el("label", {}, "Frame ", frame), time, state, offered, extra),
    keys: [
      [
        { Space: () => deck.toggle(), S: () => deck.changeSpeed(), G: () => toggle("gaze"), C: () => toggle("speech") },
        "Space",
        "play",
      ],
      [
        { ArrowLeft: step(-1), ArrowRight: step(1), "Shift+ArrowLeft": skip(-1), "Shift+ArrowRight": skip(1) },
        "← →",
        "frame, ⇧ 1 s",
      ],
      [{ PageUp: skip(-10), PageDown: skip(10), Home: () => deck.go(0), End: () => deck.go(Infinity) }],
    ],
  };
}
