// Enlarging the picture, with the wheel or with Z. Its scroll bars then move it.

const MOST = 8;

export function zoomOf(viewport, frame, onZoom) {
  let zoom = 1;

  // The point of the picture that is at `x` and `y` in the window stays there.
  function zoomTo(wanted, x, y) {
    const before = frame.getBoundingClientRect();
    zoom = Math.min(Math.max(wanted, 1), MOST);
    frame.style.setProperty("--zoom", zoom);
    const after = frame.getBoundingClientRect();
    viewport.scrollBy(
      after.left + ((x - before.left) * after.width) / before.width - x,
      after.top + ((y - before.top) * after.height) / before.height - y,
    );
    onZoom();
  }

  viewport.onwheel = (event) => {
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    zoomTo(zoom * 0.998 ** event.deltaY, event.clientX, event.clientY);
  };

  function step() {
    const { left, top, width, height } = viewport.getBoundingClientRect();
    zoomTo(zoom < MOST ? 2 * zoom : 1, left + width / 2, top + height / 2);
    frame.querySelector(".box.here")?.scrollIntoView({ block: "center", inline: "center" });
  }

  return [{ Z: step }, "Z", "enlarge"];
}
