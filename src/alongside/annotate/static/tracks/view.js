// One person's track from above, with the robot and its zone. `View` is web/player.js's.

export const TRACK_COLOURS = { zone: "#0b66c314", other: "#aab3bf" };
const TRAIL = 20; // s of path before and after now, since a long track's whole path is a tangle
const MOST_LINES = 500;

export class TrackView extends View {
  constructor(parent, clip, colours) {
    // The clip is widened to the stage's shape, about its middle.
    const shape = parent.clientWidth / parent.clientHeight;
    const [width, height] = [Math.max(clip.width, clip.height * shape), Math.max(clip.height, clip.width / shape)];
    super(parent, { ...clip, width, height }, colours);
    this.margin = [(width - clip.width) / 2, (height - clip.height) / 2];
    const metres = (length) => [...Array(Math.min(Math.ceil(length), MOST_LINES)).keys()];
    this.grid = new Path2D(
      [...metres(width).map((x) => `M${x} 0V${height}`), ...metres(height).map((y) => `M0 ${y}H${width}`)].join(""),
    );
    this.walls = pathOf(clip.walls.flatMap((wall) => [...wall, null]));
  }

  paint(frame) {
    const { frames, zone } = this.episode;
    const around = frames.filter(({ time }) => Math.abs(time - frame.time) <= TRAIL);
    const subject = around.map((one) => one.subject[0]);
    this.stroke(this.grid, "grid", 1);
    this.context.translate(...this.margin);
    for (const robot of frame.robots) {
      this.disc(robot, zone, "zone");
      this.context.strokeStyle = this.colours.trail;
      this.context.stroke();
    }
    this.stroke(this.walls, "other", 1.5);
    this.stroke(pathOf(around.map((one) => one.robots.at(-1))), "trail", 2);
    this.stroke(pathOf(subject), "prediction", 2);
    this.stroke(pathOf(subject.slice(0, around.indexOf(frame) + 1)), "person", 3);
    for (const person of frame.people) this.disc(person, 0.2, "other");
    for (const robot of frame.robots) this.disc(robot, 0.3, "robot");
    for (const person of frame.subject) this.disc(person, 0.25, "person");
  }

  stroke(path, colour, width) {
    Object.assign(this.context, { strokeStyle: this.colours[colour], lineWidth: width * this.pixel });
    this.context.stroke(path);
  }
}

// Broken where a point is missing.
function pathOf(points) {
  const path = new Path2D();
  points.forEach((point, index) => point && path[points[index - 1] ? "lineTo" : "moveTo"](...point));
  return path;
}
