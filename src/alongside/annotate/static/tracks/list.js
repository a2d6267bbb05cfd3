// All tracks, of which only the rows in view are built, since there may be tens of thousands.

import { el, refill } from "../core/dom.js";

const ROW_HEIGHT = 27; // px
const ROWS = 80; // built at a time: more than any window shows

export function trackList(tracks, responseOf, go) {
  const node = el("ol", { class: "list tracks", onscroll: () => draw(shown) });
  let shown = null;

  function draw(at) {
    const top = at === shown ? node.scrollTop : topFor(at);
    const first = Math.max(Math.floor(top / ROW_HEIGHT) - 10, 0);
    const gap = (rows) => el("li", { class: "gap", style: { height: `${Math.max(rows, 0) * ROW_HEIGHT}px` } });
    const row = (track, index) =>
      el(
        "li",
        { class: first + index === at && "here", style: { height: `${ROW_HEIGHT}px` }, "data-at": first + index },
        `Person ${track.agent}`,
        el("span", { class: "note", title: track.item }, track.item.split("/").at(-1)),
        el("b", { class: responseOf(track) }, responseOf(track)),
      );
    refill(node, gap(first), tracks.slice(first, first + ROWS).map(row), gap(tracks.length - first - ROWS));
    if (at !== shown) node.scrollTop = top;
    shown = at;
  }

  // It scrolls only if the track is out of view.
  function topFor(at) {
    const offset = at * ROW_HEIGHT - node.scrollTop;
    const isInView = offset >= 0 && offset + 2 * ROW_HEIGHT <= node.clientHeight;
    return isInView ? node.scrollTop : Math.max(at * ROW_HEIGHT - node.clientHeight / 3, 0);
  }

  node.onclick = ({ target }) => target.closest("[data-at]") && go(Number(target.closest("[data-at]").dataset.at));
  return { node, draw };
}
