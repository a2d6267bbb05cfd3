// The task's frame: its views side by side, under gaze and speech. Its overlay is in the task's pixels.

import { address, get } from "../core/api.js";
import { el, fill, preference } from "../core/dom.js";
import { Playback } from "./playback.js";
import { Video, indexAt } from "./video.js";
import { zoomOf } from "./zoom.js";

const GAZE_LASTS = 0.15; // s

export function screenOf(item, task, { videos, speech, gaze }, signal) {
  const [width, height] = task.size;
  const films = videos.map(({ which, times }) => new Video(address("api/video", { item, which }), times));
  const playback = new Playback(films);
  const [dots, boxes] = [el("g", { class: "gaze" }), el("g")];
  const overlay = el("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" }, dots, boxes);
  const names = el(
    "div",
    { class: "roles" },
    task.views.map((role) => el("span", {}, el("b", { class: role }, role))),
  );
  const problem = el("div", { class: "problem prose", hidden: "" });
  const frame = el(
    "div",
    { class: "frame" },
    films.map((film) => film.video),
    names,
    overlay,
    problem,
  );
  frame.style.setProperty("--shape", width / height);
  const subtitles = el("div", { class: "subtitles" });
  const shows = { gaze: preference("gaze", true), speech: preference("speech", true) };
  const gazeTimes = Object.fromEntries(
    Object.entries(gaze).map(([role, points]) => [role, points.map(([time]) => time)]),
  );

  function dot(role, index) {
    const [time, x, y] = gaze[role]?.[indexAt(gazeTimes[role], playback.time + 0.017)] ?? [];
    const isSeen = Math.abs(time - playback.time) < GAZE_LASTS && x >= 0 && x <= 1;
    return (
      isSeen &&
      el("circle", { class: role, cx: ((index + x) * width) / task.views.length, cy: y * height, r: height / 45 })
    );
  }

  // Words that both microphones have heard are shown once.
  function lines() {
    const now = ([start, end]) => start <= playback.time && playback.time <= end + 0.5;
    const heard = Map.groupBy(Object.keys(speech), (role) => speech[role].findLast(now)?.[2]);
    return [...heard].map(
      ([text, roles]) =>
        text &&
        el(
          "p",
          {},
          roles.map((role) => el("b", { class: role }, role)),
          text,
        ),
    );
  }

  function draw() {
    fill(dots, shows.gaze.value && task.views.map(dot));
    fill(subtitles, shows.speech.value && lines());
    frame.dataset.frame = playback.isExact ? playback.frame : "";
    if (playback.isExact) problem.hidden = true;
  }

  async function explain({ file }) {
    const outage = await get("work").then(
      () => null,
      (error) => error,
    );
    problem.hidden = false;
    problem.textContent = outage
      ? `${outage.message}\n\nYour edits are kept. Step a frame to try again.`
      : `This browser cannot play recordings/${item}/mp4s/${file}.\n\nConvert it to H.264 with the same frames, move the original elsewhere, and give the result its name:\n\n` +
        `ffmpeg -i ${file} -fps_mode passthrough -enc_time_base 1:90000 -c:v libx264 -pix_fmt yuv420p -g 30 -c:a aac -movflags +faststart new.mp4`;
  }

  function toggle(name) {
    shows[name].value = !shows[name].value;
    playback.dispatchEvent(new Event("move"));
  }

  films.forEach((film, index) => film.video.addEventListener("error", () => signal.aborted || explain(videos[index])));
  playback.addEventListener("move", draw);
  signal.addEventListener("abort", () => films.forEach((film) => film.close()));
  const has = { gaze: Object.keys(gaze).length > 0, speech: Object.keys(speech).length > 0 };
  const viewport = el("div", { class: "viewport" }, frame);
  const keys = zoomOf(viewport, frame, () => playback.dispatchEvent(new Event("move")));
  return { node: el("div", { class: "screen" }, viewport, subtitles), playback, overlay, boxes, shows, has, toggle, keys };
}
