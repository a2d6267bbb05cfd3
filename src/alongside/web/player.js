// Plays episodes from above, side by side, on one clock. An episode is a `Playback` of report/playback.py.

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
    const pen = (this.pen = canvas.getContext("2d"));
    const scale = canvas.width / episode.width;
    this.pixel = devicePixelRatio / scale;
    pen.setTransform(scale, 0, 0, -scale, 0, canvas.height);
    pen.lineJoin = pen.lineCap = "round";
    this.paint(frame, index);
  }

  paint(frame, index) {
    const { episode } = this;
    for (const line of episode.grid) this.line(line, "grid", 1);
    for (const wall of episode.walls) this.line(wall, "wall", 2);
    this.disc(frame.goal, episode.goal_tolerance, "goal");
    for (const prediction of frame.predictions) this.line(prediction, "prediction", 1.5);
    this.line(episode.frames.slice(0, index + 1).map((past) => past.robot), "trail", 2);
    frame.people.forEach((person, row) => this.disc(person, frame.radii[row], "person"));
    for (const point of frame.sensed) this.disc(point, 0.06, "sensed");
    this.line(frame.plan, "plan", 2.5);
    const colour = frame.hit ? "hit" : "robot";
    if (episode.footprint) this.rectangle(frame.robot, frame.nose, episode.footprint, colour);
    else this.disc(frame.robot, episode.robot_radius, colour);
    this.line([frame.robot, frame.nose], "nose", 2);
  }

  line(points, colour, width) {
    this.pen.beginPath();
    for (const [x, y] of points) this.pen.lineTo(x, y);
    this.pen.strokeStyle = this.colours[colour];
    this.pen.lineWidth = width * this.pixel;
    this.pen.stroke();
  }

  rectangle([x, y], [noseX, noseY], [length, width], colour) {
    this.pen.save();
    this.pen.translate(x, y);
    this.pen.rotate(Math.atan2(noseY - y, noseX - x));
    this.pen.fillStyle = this.colours[colour];
    this.pen.fillRect(-length / 2, -width / 2, length, width);
    this.pen.restore();
  }

  disc([x, y], radius, colour) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fillStyle = this.colours[colour];
    this.pen.fill();
  }
}

class Player {
  // `root` holds .views, a button, a range input and an output. `Kind` is a View that paints something else.
  constructor(root, colours, Kind = View) {
    [this.stage, this.button, this.slider, this.clock] = [".views", "button", "input", "output"].map((selector) =>
      root.querySelector(selector),
    );
    Object.assign(this, { colours, Kind, views: [], time: 0, speed: 1, request: null });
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
    this.views = episodes.map((episode) => new this.Kind(this.stage, episode, this.colours));
    this.end = Math.max(...episodes.map((episode) => episode.frames.at(-1).time));
    this.slider.max = this.end;
    this.seek(0);
  }

  seek(time) {
    this.slider.value = this.time = time;
    this.clock.textContent = `${time.toFixed(1)} s`;
    for (const view of this.views) view.draw(time);
  }

  play() {
    const from = this.time < this.end ? this.time : 0;
    const started = performance.now();
    const advance = () => {
      this.seek(Math.min(from + (this.speed * (performance.now() - started)) / 1000, this.end));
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

// The inverse of `pack` in report/packing.py.
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const headerBytes = new DataView(buffer).getUint32(0, true);
  const episode = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, headerBytes)));
  const steps = new Int32Array(buffer.slice(4 + headerBytes));
  let [next, x, y] = [0, 0, 0];
  const take = (count) => Array.from({ length: count }, () => [(x += steps[next++]) / 100, (y += steps[next++]) / 100]);
  episode.frames = episode.frames.map(({ counts: [sensed, plan, predicted, points], ...frame }) => {
    const [robot, nose, goal] = take(3);
    const parts = { people: take(frame.radii.length), sensed: take(sensed), plan: take(plan) };
    return { ...frame, robot, nose, goal, ...parts, predictions: Array.from({ length: predicted }, () => take(points)) };
  });
  return episode;
}
