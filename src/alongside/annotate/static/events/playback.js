// Keeps the videos in sync. Stopped, the first shows the frame with the wanted number, and another its last up to
// that time, as `intent` has it. Playing, the others follow the first.

import { frameAt } from "./video.js";

const SPEEDS = [1, 1.5, 2, 4, 0.5];

export class Playback extends EventTarget {
  frame = 0; // the one that is wanted, or during play the one on show
  speed = 1;
  isPlaying = false;
  #seeking = null;

  constructor(films) {
    super();
    this.films = films;
    [this.first, ...this.others] = films;
    this.times = this.first.times;
    for (const film of films) {
      film.video.muted = film !== films.at(-1); // the helper's sound, since two would echo
      film.addEventListener("frame", () => this.#presented(film));
      film.video.onended = () => film === this.first && this.pause();
    }
  }

  get time() {
    return this.times[this.frame];
  }

  get isExact() {
    return !this.isPlaying && !this.#seeking && this.films.every((film) => film.shown === this.#frameOf(film));
  }

  // Resolves once it is shown, or another has been asked for and is.
  go(frame) {
    this.isPlaying = false;
    for (const film of this.films) film.pause();
    this.frame = Math.min(Math.max(frame, 0), this.times.length - 1);
    this.#seeking ??= this.#seek().finally(() => {
      this.#seeking = null;
      this.#moved();
    });
    this.#moved();
    return this.#seeking;
  }

  goToTime(time) {
    return this.go(frameAt(this.times, time));
  }

  pause() {
    return this.go(this.frame);
  }

  async toggle() {
    if (this.isPlaying) return this.pause();
    await this.go(this.frame === this.times.length - 1 ? 0 : this.frame);
    this.isPlaying = true;
    for (const { video } of this.films) {
      video.playbackRate = this.speed;
      video.play().catch(() => {}); // it was paused before it began
    }
    this.#moved();
  }

  changeSpeed() {
    this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length];
    for (const { video } of this.films) video.playbackRate = this.speed;
    this.#moved();
  }

  #frameOf(film) {
    return film === this.first ? this.frame : frameAt(film.times, this.time);
  }

  async #seek() {
    for (let sought; sought !== this.frame;) {
      sought = this.frame;
      await Promise.allSettled(this.films.map((film) => film.show(this.#frameOf(film))));
    }
  }

  #presented(film) {
    if (this.isPlaying && film === this.first) {
      this.frame = film.shown;
      const position = (one) => one.video.currentTime - one.offset;
      for (const other of this.others) {
        const lag = position(film) - position(other);
        if (Math.abs(lag) > 0.5 && !other.video.seeking) other.video.currentTime += lag;
        else other.video.playbackRate = this.speed * (1 + (Math.abs(lag) > 0.015 ? Math.sign(lag) / 10 : 0));
      }
    }
    this.#moved();
  }

  #moved() {
    this.dispatchEvent(new Event("move"));
  }
}
