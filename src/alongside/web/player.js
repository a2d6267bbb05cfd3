// Plays episodes from above, side by side, on one clock. A kind of View says how to `paint` a frame.

class View {
  constructor(parent, episode, colours) {
    Object.assign(this, { episode, colours });
    const figure = parent.appendChild(document.createElement("figure"));
    this.canvas = figure.appendChild(document.createElement("canvas"));
    this.canvas.style.aspectRatio = episode.width / episode.height;
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", `${episode.title}, from above`);
    const caption = figure.appendChild(document.createElement("figcaption"));
    caption.appendChild(document.createElement("strong")).textContent = episode.title;
    this.status = caption.appendChild(document.createElement("small"));
  }

  draw(time) {
    const { canvas, episode } = this;
    const index = Math.max(0, episode.frames.findLastIndex((frame) => frame.time <= time + 1e-6));
    const frame = episode.frames[index];
    this.status.textContent = frame.caption;

    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round((canvas.width * episode.height) / episode.width);
    const context = (this.context = canvas.getContext("2d"));
    const scale = canvas.width / episode.width;
    this.pixel = devicePixelRatio / scale;
    context.setTransform(scale, 0, 0, -scale, 0, canvas.height);
    context.lineJoin = context.lineCap = "round";
    this.paint(frame, index);
  }

  line(points, colour, width) {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
    this.context.strokeStyle = this.colours[colour];
    this.context.lineWidth = width * this.pixel;
    this.context.stroke();
  }

  disc([x, y], radius, colour) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fillStyle = this.colours[colour];
    this.context.fill();
  }
}

class Player {
  // `root` holds .views, a button, a range input and an output. `Kind` is the View to use.
  constructor(root, colours, Kind) {
    [this.stage, this.button, this.slider, this.clock] = [".views", "button", "input", "output"].map((selector) =>
      root.querySelector(selector),
    );
    Object.assign(this, { colours, Kind, views: [], time: 0, speed: 1, request: null });
    this.slider.step = "any"; // a step that does not divide the length would stop short of the end
    this.button.onclick = () => (this.request === null ? this.play() : this.pause());
    this.slider.oninput = () => {
      this.pause();
      this.seek(Number(this.slider.value));
    };
    addEventListener("resize", () => this.seek(this.time));
  }

  show(episodes) {
    this.pause();
    this.stage.replaceChildren();
    this.views = episodes.map((episode) => this.viewOf(episode));
    this.end = Math.max(...episodes.map((episode) => episode.frames.at(-1).time));
    this.slider.max = this.end;
    this.seek(0);
  }

  viewOf(episode) {
    return new this.Kind(this.stage, episode, this.colours);
  }

  seek(time) {
    this.slider.value = this.time = time;
    this.clock.textContent = `${time.toFixed(1)} s`;
    for (const view of this.views) view.draw(time);
  }

  play() {
    if (this.time > this.end - 1e-6) this.time = 0;
    let last = performance.now();
    const advance = () => {
      const now = performance.now();
      this.seek(Math.min(this.time + (this.speed * (now - last)) / 1000, this.end));
      last = now;
      if (this.time < this.end) this.request = requestAnimationFrame(advance);
      else this.pause();
    };
    this.button.textContent = "Pause";
    this.request = requestAnimationFrame(advance);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    this.button.textContent = "Play";
  }
}
