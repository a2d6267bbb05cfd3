// The player of tracks, with its controls. `Player` is web/player.js's.

import { project } from "../core/api.js";
import { button, el, fill, kbd, preference } from "../core/dom.js";
import { TRACK_COLOURS, TrackView } from "./view.js";

const SPEEDS = [1, 2, 4, 8];
const KEY = { person: "this person", other: "others", robot: "robot, with its 3 m zone" };

export function trackReplay(signal) {
  const colours = { ...project.colours, ...TRACK_COLOURS };
  const speed = preference("track-speed", 2);
  const speedButton = button("", null, changeSpeed);
  const views = el("div", { class: "views" });
  const key = Object.entries(KEY).map(([name, text]) => [
    el("span", { class: "key", style: { background: colours[name] } }),
    text,
  ]);
  const slider = el("input", { type: "range", min: 0, step: 0.05, "aria-label": "Time" });
  const length = el("small");
  const controls = el("div", { class: "controls" }, button("Play"), slider, el("output"), length, speedButton);
  const node = el(
    "section",
    { class: "stage" },
    views,
    controls,
    el("p", { class: "note" }, key, ". Grid lines are 1 m apart."),
  );
  const player = new Player(node, colours, TrackView);
  let clip = null;

  function showSpeed() {
    player.speed = speed.value;
    fill(speedButton, kbd("S"), `${speed.value}×`);
  }

  function changeSpeed() {
    speed.value = SPEEDS[(SPEEDS.indexOf(speed.value) + 1) % SPEEDS.length];
    player.pause();
    showSpeed();
    if (clip) player.play();
  }

  function step(seconds) {
    player.pause();
    if (clip) player.seek(Math.min(Math.max(player.time + seconds, 0), player.end));
  }

  function refit() {
    const { time } = player;
    if (clip) player.show([clip]);
    player.seek(time);
  }

  addEventListener("resize", refit, { signal });
  signal.addEventListener("abort", () => player.pause());
  showSpeed();
  return {
    node,
    keys: [
      [{ Space: () => clip && player.button.click(), S: changeSpeed }, "Space", "play"],
      [{ ArrowLeft: () => step(-0.25), ArrowRight: () => step(0.25) }, "← →", "step"],
    ],
    play(next) {
      player.show([(clip = next)]);
      length.textContent = `of ${player.end.toFixed(0)} s`;
      player.play();
    },
    say(text) {
      player.pause();
      [clip, player.views] = [null, []];
      fill(views, el("p", { class: "empty" }, text));
    },
  };
}
