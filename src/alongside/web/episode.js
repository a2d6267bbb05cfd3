// One episode from above. It is a `Playback` of report/playback.py, and `View` is player.js's.

class EpisodeView extends View {
  // When zoomed in, the view follows the robot, as far as the scene's edges allow.
  paint(frame, index) {
    const { episode, context } = this;
    const { zoom, offset } = this.camera;
    const size = [episode.width, episode.height];
    const centre = size.map((side, axis) => {
      const wanted = (episode.robot_radius ? frame.robot[axis] : side / 2) + offset[axis];
      return Math.min(Math.max(wanted, side / zoom / 2), side - side / zoom / 2);
    });
    context.transform(zoom, 0, 0, zoom, ...size.map((side, axis) => side / 2 - zoom * centre[axis]));
    this.pixel /= zoom;

    for (const line of episode.grid) this.line(line, "grid", 1);
    for (const wall of episode.walls) this.line(wall, "wall", 2);
    this.disc(frame.goal, episode.goal_tolerance, "goal");
    for (const prediction of frame.predictions) this.line(prediction, "prediction", 1.5);
    this.line(episode.frames.slice(0, index + 1).map((past) => past.robot), "trail", 2);
    frame.people.forEach((person, row) => this.disc(person, frame.radii[row], "person"));
    for (const point of frame.sensed) this.ring(point, episode.sensed_radius, "sensed", 1.2);
    for (const row of frame.touched) this.ring(frame.people[row], frame.radii[row], "hit", 2);
    this.line(frame.plan, "plan", 2.5);
    const colour = frame.hit ? "hit" : "robot";
    if (episode.footprint) this.rectangle(frame.robot, frame.nose, episode.footprint, colour);
    else this.disc(frame.robot, episode.robot_radius, colour);
    this.line([frame.robot, frame.nose], "nose", 2);
    this.line(frame.heading, "heading", 2);
    this.traces?.show(index);
  }

  ring([x, y], radius, colour, width) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.strokeStyle = this.colours[colour];
    this.context.lineWidth = width * this.pixel;
    this.context.stroke();
  }

  rectangle([x, y], [noseX, noseY], [length, width], colour) {
    this.context.save();
    this.context.translate(x, y);
    this.context.rotate(Math.atan2(noseY - y, noseX - x));
    this.context.fillStyle = this.colours[colour];
    this.context.fillRect(-length / 2, -width / 2, length, width);
    this.context.restore();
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
  episode.frames = episode.frames.map(({ counts: [heading, sensed, plan, predicted, points], ...frame }) => {
    const [robot, nose, goal] = take(3);
    const parts = { heading: take(heading), people: take(frame.radii.length), sensed: take(sensed), plan: take(plan) };
    return { ...frame, robot, nose, goal, ...parts, predictions: Array.from({ length: predicted }, () => take(points)) };
  });
  return episode;
}
