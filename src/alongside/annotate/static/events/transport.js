// Playing and stepping, and the switches for what is shown.

import { button, el, fill, kbd } from "../core/dom.js";
import { clock } from "../core/words.js";

export function transportOf({ playback, shows, has, toggle }, extra) {
  const [play, speed] = [
    button("", null, () => playback.toggle(), { class: "play" }),
    button("", null, () => playback.changeSpeed()),
  ];
  const frame = el("input", { type: "number", min: 0, max: playback.times.length - 1, "aria-label": "Frame" });
  const [time, state] = [el("output"), el("small")];
  const switches = {
    gaze: button("Gaze", "G", () => toggle("gaze")),
    speech: button("Subtitles", "C", () => toggle("speech")),
  };
  let drawn;

  frame.onchange = () => playback.go(Math.round(Number(frame.value)));
  frame.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    frame.onchange();
    frame.blur(); // or the next digit would change the frame, and set no cue
  };
  playback.addEventListener("move", () => {
    if (frame !== document.activeElement) frame.value = playback.frame;
    time.textContent = `${clock(playback.time)} / ${clock(playback.times.at(-1))}`;
    state.textContent = playback.isExact || playback.isPlaying ? "" : "seeking…";
    for (const [name, node] of Object.entries(switches)) node.setAttribute("aria-pressed", shows[name].value);
    if (drawn === (drawn = `${playback.isPlaying} ${playback.speed}`)) return; // a click needs its target to stay
    fill(play, playback.isPlaying ? "Pause" : "Play");
    fill(speed, kbd("S"), `${playback.speed}×`);
  });

  const step = (frames) => () => playback.go(playback.frame + frames);
  const skip = (seconds) => () => playback.goToTime(playback.time + seconds);
  const offered = Object.keys(switches)
    .filter((name) => has[name])
    .map((name) => switches[name]);
  return {
    node: el("div", { class: "transport" }, play, speed, el("label", {}, "Frame ", frame), time, state, offered, extra),
    keys: [
      [
        { Space: () => playback.toggle(), S: () => playback.changeSpeed(), G: () => toggle("gaze"), C: () => toggle("speech") },
        "Space",
        "play",
      ],
      [
        { ArrowLeft: step(-1), ArrowRight: step(1), "Shift+ArrowLeft": skip(-1), "Shift+ArrowRight": skip(1) },
        "← →",
        "frame, ⇧ 1 s",
      ],
      [{ PageUp: skip(-10), PageDown: skip(10), Home: () => playback.go(0), End: () => playback.go(Infinity) }],
    ],
  };
}
