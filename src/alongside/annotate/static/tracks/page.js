// Labelling responses to the robot: one track at a time, one key each.

import { get, remembering } from "../core/api.js";
import { commentsOn } from "../core/comments.js";
import { bar, button, el, empty, fill, refill, toast } from "../core/dom.js";
import { historyKey } from "../core/history.js";
import { instructionsKey } from "../core/instructions.js";
import { change, followOwn, labelOf, undoKeys } from "../core/labels.js";
import { outbox } from "../core/outbox.js";
import { isTooSoon, movedOn } from "../core/pace.js";
import { showsSuggestions, suggestionFor, suggestionsButton, toggleSuggestions } from "../core/suggestions.js";
import { chip, count, isEndorsed } from "../core/words.js";
import { missingPage } from "../pages/missing.js";
import { trackList } from "./list.js";
import { trackReplay } from "./replay.js";

const RESPONSES = ["avoidance", "neutral", "attraction"];
const AHEAD = 8; // clips fetched early, so that work goes on at once, and for a while without the server
const kind = "response";
const clipOf = remembering((item, agent) => get("clip", { item, agent }), 60);

const isGone = ({ item, agent }) =>
  clipOf(item, agent).then(
    () => false,
    ({ status }) => status === 404,
  );

export async function tracksPage(page, { focus, review }) {
  const [listed] = review
    ? [[[focus.item, focus.agent, focus.id]]]
    : await Promise.all([get("tracks"), followOwn(kind, undefined, page.signal)]);
  const tracks = listed.map(([item, agent, id]) => ({ kind, item, agent, id }));
  if (focus && (await isGone(focus)))
    return missingPage(page, { focus, review }, `person ${focus.agent} in ${focus.item}`);
  if (!tracks.length)
    return fill(page.root, empty("No tracks", "The project has no scene in which a person meets a robot."));

  const responseOf = (track) => labelOf(track.id)?.value?.response;
  const placeOf = (id) => tracks.findIndex((track) => track.id === id);
  const [stage, form, list] = [trackReplay(page.signal), el("section"), !review && trackList(tracks, responseOf, go)];
  const idNow = () => review?.id ?? tracks[at].id;
  let [at, clip, suggestion] = [0, null, null];

  async function go(index) {
    const track = tracks[(at = Math.min(Math.max(index, 0), tracks.length - 1))];
    [clip, suggestion] = [null, null];
    draw();
    try {
      const loaded = await clipOf(track.item, track.agent);
      if (track !== tracks[at] || page.signal.aborted) return;
      stage.play((clip = loaded));
      draw();
      suggest();
      for (const next of tracks.slice(at + 1, at + 1 + AHEAD)) clipOf(next.item, next.agent);
    } catch ({ message }) {
      if (track === tracks[at]) stage.say(`${message} Choose the track again to retry.`);
    }
  }

  async function suggest() {
    const track = tracks[at];
    const found = await suggestionFor({ kind, item: track.item, agent: track.agent });
    if (track === tracks[at]) suggestion = showsSuggestions() ? found : null;
    draw();
  }

  function goToUnlabelled() {
    const later = tracks.findIndex((track, index) => index > at && !responseOf(track));
    const next = later < 0 ? tracks.findIndex((track) => !responseOf(track)) : later;
    if (next < 0) toast("You have labelled every track.");
    else go(next);
  }

  function choose(response) {
    if (review) return review.acceptResponse(response);
    if (isTooSoon(Boolean(clip))) return;
    const isAsked = isEndorsed(labelOf(idNow())) && response !== responseOf(tracks[at]);
    change(tracks[at], response && { response });
    if (!response || isAsked) return;
    movedOn();
    goToUnlabelled();
  }

  function toggle() {
    toggleSuggestions();
    suggest();
  }

  function draw() {
    const [track, label] = [tracks[at], labelOf(idNow())];
    const chosen = review ? review.labels.find(({ status }) => status === "accepted") : label;
    const choices = RESPONSES.map((response, index) =>
      button(
        [response, response === suggestion && el("small", { id: "suggestion" }, "suggested")],
        String(index + 1),
        () => choose(response),
        {
          class: `choice ${response}`,
          "aria-pressed": String(response === chosen?.value?.response),
        },
      ),
    );
    const done = tracks.filter(responseOf).length;
    refill(
      form,
      el("h2", {}, `Person ${track.agent}`, !review && label?.value && chip(label.status)),
      el(
        "p",
        { class: "note", id: "track" },
        track.item,
        clip ? ` · comes within ${clip.closest.toFixed(1)} m` : " · loading",
      ),
      commentsOn(label),
      review && el("h3", {}, "Or decide with one key"),
      el("div", { class: "choices" }, choices),
      suggestionsButton(toggle),
      !review && [
        el("h3", {}, "Uncertain tracks first", el("small", {}, `${count(done)} of ${count(tracks.length)}`)),
        bar([["accepted", done]], tracks.length),
      ],
    );
    if (list) list.draw(at);
  }

  page.root.className = "workspace";
  fill(page.root, stage.node, el("aside", {}, review?.panel, form, list && list.node));
  outbox.addEventListener("change", draw, { signal: page.signal });
  review?.addEventListener("choose", draw);
  if (review) review.isShown = () => Boolean(clip);
  const clear = () => choose(null);
  const takeSuggestion = () => (suggestion ? choose(suggestion) : toast("No suggestion is on show."));
  const labelling = [
    [{ Enter: takeSuggestion }, "Enter", "take the suggestion"],
    [{ ArrowUp: () => go(at - 1), ArrowDown: () => go(at + 1) }, "↑ ↓", "track"],
    [{ N: goToUnlabelled }, "N", "next unlabelled"],
    [{ Delete: clear, Backspace: clear }, "Del", "clear"],
  ];
  const choosing = Object.fromEntries(RESPONSES.map((response, index) => [index + 1, () => choose(response)]));
  page.keys([
    [{ ...choosing, H: toggle }, "1 2 3", review ? "decide" : "label"],
    ...stage.keys,
    ...(review?.keys ?? labelling),
    undoKeys((id) => (review ? review.choose(id) : go(placeOf(id))), review?.undoLast),
    historyKey(idNow),
    instructionsKey(kind),
  ]);
  go(focus ? placeOf(focus.id) : tracks.findIndex((track) => !responseOf(track)));
}
