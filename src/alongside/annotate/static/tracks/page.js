// Labelling responses to the robot: one track at a time, one key each.

import { get, remembering } from "../core/api.js";
import { bar, button, el, empty, fill, refill, toast } from "../core/dom.js";
import { historyKey } from "../core/history.js";
import { instructionsKey } from "../core/instructions.js";
import { change, labelOf, learn, loadOwn, undoKeys } from "../core/labels.js";
import { outbox } from "../core/outbox.js";
import { reviewOf, reviewersComment } from "../core/review.js";
import { showsSuggestions, suggestionFor, suggestionsButton, toggleSuggestions } from "../core/suggestions.js";
import { chip, count } from "../core/words.js";
import { trackStage } from "./stage.js";

const RESPONSES = ["avoidance", "neutral", "attraction"];
const AHEAD = 8; // clips fetched early, so that work goes on at once, and for a while without the server
const kind = "response";
const clipOf = remembering((item, agent) => get("clip", { item, agent }), 60);

export async function tracksPage(page, { focus, review }) {
  if (focus) learn(focus);
  const [listed] = review ? [[[focus.item, focus.agent, focus.id]]] : await Promise.all([get("tracks"), loadOwn(kind)]);
  const tracks = listed.map(([item, agent, id]) => ({ kind, item, agent, id }));
  if (!tracks.length)
    return fill(page.root, empty("No tracks", "The project has no scene in which a person meets a robot."));

  const [stage, form, list] = [trackStage(page.signal), el("section"), el("ol", { class: "list" })];
  const reviewing = review && reviewOf(focus.id, page);
  const responseOf = (track) => labelOf(track.id)?.value?.response;
  const placeOf = (id) => tracks.findIndex((track) => track.id === id);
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
    if (!clip) return; // nobody labels what they have not been shown
    change(tracks[at], response && { response });
    if (response && !review) goToUnlabelled();
  }

  function toggle() {
    toggleSuggestions();
    suggest();
  }

  function draw() {
    const [track, label] = [tracks[at], labelOf(tracks[at].id)];
    const choices = RESPONSES.map((response, index) =>
      button(
        [response, response === suggestion && el("small", { id: "suggestion" }, "suggested")],
        String(index + 1),
        () => choose(response),
        {
          class: `choice ${response}`,
          "aria-pressed": String(response === responseOf(track)),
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
      reviewersComment(label),
      el("div", { class: "choices" }, choices),
      suggestionsButton(toggle),
      !review && [
        el("h3", {}, "Uncertain tracks first", el("small", {}, `${count(done)} of ${count(tracks.length)}`)),
        bar([["accepted", done]], tracks.length),
      ],
    );
    const first = Math.max(at - 4, 0);
    const row = (one, index) =>
      el(
        "li",
        { class: one === track && "here", onclick: () => go(first + index) },
        `Person ${one.agent}`,
        el("span", { class: "note", title: one.item }, one.item.split("/").at(-1)),
        el("b", { class: responseOf(one) }, responseOf(one)),
      );
    refill(list, !review && tracks.slice(first, first + 40).map(row));
  }

  page.root.className = "workspace";
  fill(page.root, stage.node, el("aside", {}, reviewing?.panel, form, list));
  outbox.addEventListener("change", draw, { signal: page.signal });
  const clear = () => choose(null);
  const moving = [
    [{ ArrowUp: () => go(at - 1), ArrowDown: () => go(at + 1) }, "↑ ↓", "track"],
    [{ N: goToUnlabelled }, "N", "next unlabelled"],
  ];
  page.keys([
    [Object.fromEntries(RESPONSES.map((response, index) => [index + 1, () => choose(response)])), "1 2 3", "label"],
    [{ Enter: () => suggestion && choose(suggestion), H: toggle }, "Enter", "take the suggestion"],
    ...stage.keys,
    ...(review ? [reviewing.keys] : moving),
    [{ Delete: clear, Backspace: clear }, "Del", "clear"],
    undoKeys((id) => go(placeOf(id))),
    historyKey(() => tracks[at].id),
    instructionsKey(kind),
  ]);
  go(focus ? placeOf(focus.id) : tracks.findIndex((track) => !responseOf(track)));
}
