// Drawing, moving and resizing the chosen event's boxes. A box stays within one view.

import { el, fill, toast } from "../core/dom.js";

const SMALLEST = 4; // of the task's pixels
const GRIP = 10; // px of the window
const NEAR = 0.5; // s within which other people's boxes are drawn in a review
const GRIPS = [
  [0, 0],
  [1, 0],
  [0, 1],
  [1, 1],
  [0.5, 0],
  [0.5, 1],
  [0, 0.5],
  [1, 0.5],
];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function boxEditor({ overlay, boxes: layer, playback }, editor) {
  const [width, height] = editor.task.size;
  const across = width / editor.task.views.length;
  const leftOfView = (x) => clamp(Math.floor(x / across), 0, editor.task.views.length - 1) * across;
  const onShow = () => (editor.event?.frame === playback.frame && playback.isExact ? editor.event.boxes : []);
  let [chosen, drag] = [0, null];

  function pointOf({ clientX, clientY }) {
    const { left, top, width: shownWidth, height: shownHeight } = overlay.getBoundingClientRect();
    return [((clientX - left) / shownWidth) * width, ((clientY - top) / shownHeight) * height];
  }

  // The box with these corners, within the view that begins at `left`.
  function between([x0, y0], [x1, y1], left) {
    const [xs, ys] = [
      [x0, x1].map((x) => Math.round(clamp(x, left, left + across))),
      [y0, y1].map((y) => Math.round(clamp(y, 0, height))),
    ];
    return [Math.min(...xs), Math.min(...ys), Math.abs(xs[1] - xs[0]), Math.abs(ys[1] - ys[0])];
  }

  function moved([x, y, w, h], [dx, dy]) {
    const left = leftOfView(x + w / 2);
    const corner = [clamp(x + dx, left, left + across - w), clamp(y + dy, 0, height - h)];
    return between(corner, [corner[0] + w, corner[1] + h], left);
  }

  function resized([x, y, w, h], [gx, gy], [dx, dy]) {
    return between(
      [x + dx * (gx === 0), y + dy * (gy === 0)],
      [x + w + dx * (gx === 1), y + h + dy * (gy === 1)],
      leftOfView(x + w / 2),
    );
  }

  // A new box has no index. Where the task has one box, it takes the old one's place.
  function put(box, index, gesture) {
    if (Math.min(box[2], box[3]) < SMALLEST) return;
    const boxes = onShow();
    chosen = index ?? (editor.isJoint ? boxes.length : 0);
    if (editor.event?.frame === playback.frame) editor.update({ boxes: boxes.toSpliced(chosen, 1, box) }, gesture);
    else editor.boxOnThisFrame(box);
  }

  overlay.onpointerdown = (event) => {
    if (event.button) return;
    document.activeElement.blur();
    if (!playback.isExact) return playback.pause();
    const { index, grip } = event.target.dataset;
    drag = { from: pointOf(event), index: index && Number(index), grip: GRIPS[grip], frame: playback.frame };
    chosen = drag.index ?? chosen;
    overlay.setPointerCapture(event.pointerId);
    draw();
  };
  overlay.onpointermove = (event) => {
    if (!drag) return;
    const [{ from, index, grip }, to] = [drag, pointOf(event)];
    const [box, by] = [onShow()[index], [to[0] - from[0], to[1] - from[1]]];
    drag.box = !box ? between(from, to, leftOfView(from[0])) : grip ? resized(box, grip, by) : moved(box, by);
    draw();
  };
  overlay.onpointerup = overlay.onpointercancel = ({ type }) => {
    const ended = drag;
    drag = null;
    if (type === "pointerup" && ended?.box && ended.frame === playback.frame) put(ended.box, ended.index);
    draw();
  };

  function draw() {
    const size = (GRIP * width) / (overlay.getBoundingClientRect().width || width);
    const boxes = drag?.box ? onShow().toSpliced(drag.index ?? Infinity, 1, drag.box) : onShow();
    // The grips of a small box lie outside it, so that there is room to take hold of the box itself.
    const along = (side, share) => (side < 3 * size ? share * (side + size) - size : share * side - size / 2);
    const shapes = ([x, y, w, h], index) => [
      el("rect", { class: `box ${index === chosen ? "here" : ""}`, x, y, width: w, height: h, "data-index": index }),
      GRIPS.map(([gx, gy], grip) =>
        el("rect", {
          class: "grip",
          x: x + along(w, gx),
          y: y + along(h, gy),
          width: size,
          height: size,
          "data-index": index,
          "data-grip": grip,
        }),
      ),
    ];
    const isNear = ({ id, value }) => id !== editor.id && Math.abs(value.time - playback.time) <= NEAR;
    const others = editor.review ? editor.labels.filter(isNear).flatMap((label) => label.value.boxes) : [];
    const ghost = ([x, y, w, h]) => el("rect", { class: "ghost", x, y, width: w, height: h });
    fill(layer, others.map(ghost), boxes.map(shapes));
  }

  const withChosen = (act) => () =>
    onShow()[chosen] ? act(onShow()[chosen]) : toast("No box is chosen on this frame.");

  // B goes through the boxes, and then puts one in the middle of a view that has none.
  function nextBox() {
    if (!playback.isExact) return playback.pause();
    const boxes = onShow();
    const lefts = editor.task.views.map((_, view) => view * across);
    const free = lefts.find((left) => !boxes.some(([x, , w]) => leftOfView(x + w / 2) === left));
    const middle = (left) => [left + 0.4 * across, 0.4 * height, 0.2 * across, 0.2 * height].map(Math.round);
    if (!boxes.length) put(middle(editor.event?.flow === "rtl" ? across : 0));
    else if (editor.isJoint && free !== undefined) put(middle(free));
    else chosen = (chosen + 1) % boxes.length;
    draw();
  }

  const nudges = Object.entries(ARROWS).flatMap(([key, way]) => {
    const by = way.map((share) => Math.round((share * height) / 176));
    return [
      [`Alt+${key}`, withChosen((box) => put(moved(box, by), chosen, "nudge"))],
      [`Alt+Shift+${key}`, withChosen((box) => put(resized(box, [1, 1], by), chosen, "nudge"))],
    ];
  });
  const remove = withChosen(() => {
    const boxes = onShow().toSpliced(chosen, 1);
    chosen = 0;
    editor.update({ boxes });
  });
  playback.addEventListener("move", draw);
  editor.addEventListener("change", () => {
    if (chosen >= onShow().length) chosen = 0;
    draw();
  });
  return [
    [{ B: nextBox }, "B", "box"],
    [Object.fromEntries(nudges), "Alt+←", "move, ⇧ size"],
    [{ X: remove }, "X", "remove"],
  ];
}
