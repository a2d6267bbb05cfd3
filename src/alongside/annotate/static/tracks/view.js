// One person's track from above, with the robot and its zone. `View` is web/player.js's.

export const TRACK_COLOURS = { zone: "#0b66c314", other: "#aab3bf" };

export class TrackView extends View {
  constructor(parent, clip, colours) {
    // The clip is widened to the stage's shape, about its middle.
    const shape = parent.clientWidth / parent.clientHeight;
    const [width, height] = [Math.max(clip.width, clip.height * shape), Math.max(clip.height, clip.width / shape)];
    super(parent, { ...clip, width, height }, colours);
    this.margin = [(width - clip.width) / 2, (height - clip.height) / 2];
  }

  paint(frame, index) {
    const { width, height, walls, frames, zone } = this.episode;
    for (let x = 0; x < Math.min(width, 500); x++)
      this.line(
        [
          [x, 0],
          [x, height],
        ],
        "grid",
        1,
      );
    for (let y = 0; y < Math.min(height, 500); y++)
      this.line(
        [
          [0, y],
          [width, y],
        ],
        "grid",
        1,
      );
    this.pen.translate(...this.margin);
    for (const robot of frame.robots) {
      this.disc(robot, zone, "zone");
      this.pen.strokeStyle = this.colours.trail;
      this.pen.stroke();
    }
    for (const wall of walls) this.line(wall, "wall", 2);
    this.path(
      frames.map((one) => one.robots.at(-1)),
      "trail",
      2,
    );
    this.path(
      frames.map((one) => one.subject[0]),
      "prediction",
      2,
    );
    this.path(
      frames.slice(0, index + 1).map((one) => one.subject[0]),
      "person",
      3,
    );
    for (const person of frame.people) this.disc(person, 0.2, "other");
    for (const robot of frame.robots) this.disc(robot, 0.3, "robot");
    for (const person of frame.subject) this.disc(person, 0.25, "person");
  }

  // Broken where its agent is out of view.
  path(points, colour, width) {
    const pieces = [[]];
    for (const point of points) point ? pieces.at(-1).push(point) : pieces.push([]);
    for (const piece of pieces) if (piece.length) this.line(piece, colour, width);
  }
}
