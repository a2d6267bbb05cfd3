// A label whose scene or video the project lacks, as an import's may. It can still be read and reviewed.

import { el, fill, refill } from "../core/dom.js";
import { commentsOn } from "../core/comments.js";
import { historyKey } from "../core/history.js";
import { labelOf, undoKeys } from "../core/labels.js";
import { outbox } from "../core/outbox.js";
import { KINDS, spelledOut } from "../core/words.js";

export function missingPage(page, { focus, review }, lack) {
  const [body, idNow] = [el("div"), () => review?.id ?? focus.id];
  const line = ([name, text]) => text && el("p", { class: "prose" }, el("strong", {}, `${name}: `), text);
  const draw = () =>
    refill(body, commentsOn(labelOf(idNow())), Object.entries(spelledOut(labelOf(idNow()).value)).map(line));
  outbox.addEventListener("change", draw, { signal: page.signal });
  review?.addEventListener("choose", draw);
  page.root.className = "sheet";
  fill(
    page.root,
    el("h2", {}, `${KINDS[focus.kind]} in ${focus.item}`),
    el("p", { class: "warning" }, `The project has no ${lack}, so there is nothing to play.`),
    review?.panel,
    body,
  );
  draw();
  page.keys([...(review?.keys ?? []), undoKeys(draw, review?.undoLast), historyKey(idNow)]);
}
