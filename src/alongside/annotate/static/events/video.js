// One video, by frame number. The number on show is read from the frame that the browser has presented,
// and never worked out from the time that was asked for.

import { el } from "../core/dom.js";

const PATIENCE = 1000; // ms for a frame to be presented after a seek
const AIMS = [0.1, 0.5, 0.9, -0.1]; // how far into a frame's time to seek, should one bring another frame

// The last of the rising `times` that is no later than `time`, or 0.
export function indexAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

export const frameAt = (times, time) => indexAt(times, time + 0.001); // browsers and files round times

export class Video extends EventTarget {
  shown = null;

  constructor(source, times) {
    super();
    this.times = times;
    this.video = el("video", { preload: "metadata", playsinline: "", disablepictureinpicture: "" });
    const watch = (_, { mediaTime }) => {
      this.offset ??= mediaTime - times[0]; // browsers differ on whether a file starts at 0
      this.shown = frameAt(times, mediaTime - this.offset);
      this.video.requestVideoFrameCallback(watch);
      this.dispatchEvent(new Event("frame"));
    };
    this.video.requestVideoFrameCallback(watch);
    // With sound that it knows and a picture that it does not, a browser reports no error.
    this.video.onloadedmetadata = () => this.video.videoWidth || this.video.dispatchEvent(new Event("error"));
    this.video.src = source;
  }

  async show(frame) {
    if (this.video.error) {
      this.shown = null;
      this.video.load();
    }
    if (this.shown === null) await this.#next(this, "frame");
    const { times, video } = this;
    const length = Math.min((times[frame + 1] ?? Infinity) - times[frame], 0.04);
    for (const aim of AIMS) {
      if (this.shown === frame && !this.isAdrift) return;
      this.isAdrift = false;
      video.currentTime = this.offset + times[frame] + aim * length;
      await this.#next(video, "seeked");
      if (this.shown !== frame) await this.#next(this, "frame", PATIENCE);
    }
  }

  pause() {
    this.isAdrift ||= !this.video.paused; // a later frame may be on its way to the screen
    this.video.pause();
  }

  close() {
    this.video.removeAttribute("src");
    this.video.load();
  }

  #next(target, name, limit) {
    const waiting = new AbortController();
    return new Promise((resolve, reject) => {
      target.addEventListener(name, resolve, { signal: waiting.signal });
      this.video.addEventListener("error", () => reject(new Error("The video cannot be played.")), {
        signal: waiting.signal,
      });
      if (limit) setTimeout(resolve, limit);
    }).finally(() => waiting.abort());
  }
}
