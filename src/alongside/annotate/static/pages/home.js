// What there is to label, and how far this person has come.

import { address, get, project } from "../core/api.js";
import { bar, el, empty, fill, table } from "../core/dom.js";
import { showInstructions } from "../core/instructions.js";
import { movedOn } from "../core/pace.js";
import { KINDS, amount, count } from "../core/words.js";
import { suggestionsButton, toggleSuggestions } from "../core/suggestions.js";

const help = (kind) =>
  el("button", { class: "help", title: "Instructions", onclick: () => showInstructions(kind) }, "?");

export async function homePage(page) {
  const work = await get("work");
  const sum = (wanted) => work.counts.filter(wanted).reduce((total, row) => total + row.count, 0);
  const responses = address("#/label", { kind: "response" });
  const toggle = () => {
    toggleSuggestions();
    draw();
  };

  function notice(status, text) {
    const number = sum((row) => row.status === status);
    const href = address("#/list", { status });
    return number > 0 && el("p", { class: "warning" }, el("a", { href }, `${text}: ${count(number)}`));
  }

  function tracks() {
    const done = sum((row) => row.kind === "response" && row.status !== "deleted");
    const start = el("a", { class: "button primary", href: responses }, done ? "Go on labelling" : "Start labelling");
    const state = el("span", {}, `${count(done)} of ${count(project.tracks)} tracks`);
    return [
      el("h2", {}, "Responses to the robot", help("response")),
      el(
        "div",
        { class: "card row" },
        start,
        bar([["accepted", done]], project.tracks),
        state,
        suggestionsButton(toggle),
      ),
    ];
  }

  function cell(kind, item) {
    const lack = project.lacking[item][kind];
    if (lack) return el("small", {}, `Needs ${lack}`);
    const events = sum((row) => row.kind === kind && row.item === item && row.status !== "deleted");
    const isDone = work.finished.some((row) => row.kind === kind && row.item === item);
    const text = events || isDone ? amount(events, "event") : "Start";
    return el(
      "a",
      { class: `button ${isDone ? "done" : ""}`, href: address("#/label", { kind, item }) },
      isDone && "✓ ",
      text,
    );
  }

  function recordings() {
    const kinds = Object.keys(project.tasks);
    const header = kinds.map((kind) => [KINDS[kind], help(kind)]);
    const rows = project.recordings.map((item) => [item, ...kinds.map((kind) => cell(kind, item))]);
    return [el("h2", {}, "Recordings"), el("div", { class: "card" }, table(["Recording", ...header], rows))];
  }

  function draw() {
    fill(
      page.root,
      notice("returned", "Labels returned to you"),
      notice("draft", "Events that you have not finished"),
      project.tracks > 0 && tracks(),
      project.recordings.length > 0 && recordings(),
      !project.tracks &&
        !project.recordings.length &&
        empty("Nothing to label yet", "Put scenes or recordings in the project's folder, and start the server again."),
      project.problems.length > 0 && [
        el("h2", {}, "Files that cannot be labelled"),
        project.problems.map((text) => el("p", { class: "warning" }, text)),
      ],
    );
  }

  page.root.className = "sheet";
  draw();
  const start = () => {
    movedOn();
    location.hash = responses;
  };
  if (project.tracks) page.keys([[{ Enter: start, H: toggle }, "Enter", "label responses"]]);
}
