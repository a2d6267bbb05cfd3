// How many labels each person has made, and what has become of them.

import { address, get, project } from "../core/api.js";
import { bar, el, empty, fill, table } from "../core/dom.js";
import { KINDS, STATES, chip, count } from "../core/words.js";

const SHOWN = ["accepted", "agreed", "overruled", "rejected", "submitted", "returned", "draft"];

export async function progressPage({ root }) {
  const { rows, tracks_labelled: labelled } = await get("progress");
  const total = (row) => SHOWN.reduce((sum, status) => sum + (row[status] ?? 0), 0);

  function section(kind) {
    const some = rows.filter((row) => row.kind === kind).sort((one, other) => total(other) - total(one));
    const isTracks = kind === "response";
    const whole = Math.max(isTracks ? project.tracks : 0, ...some.map(total));
    const cells = (row) => [
      row.owner ?? el("em", {}, "Imported"),
      bar(
        SHOWN.map((status) => [status, row[status] ?? 0]),
        whole,
      ),
      ...SHOWN.map((status) =>
        row[status]
          ? el(
              "a",
              { href: address("#/list", { status, kind, owner: row.owner ?? "*" }), title: STATES[status] },
              count(row[status]),
            )
          : "–",
      ),
      isTracks
        ? `${count(total(row))} of ${count(project.tracks)}`
        : row.owner && `${count(row.finished)} of ${count(project.recordings.length)}`,
    ];
    return (
      some.length > 0 && [
        el(
          "h2",
          {},
          KINDS[kind],
          isTracks &&
            labelled !== null &&
            el("small", {}, `${count(labelled)} of ${count(project.tracks)} tracks have a label`),
        ),
        el(
          "div",
          { class: "card even" },
          table(["Person", "", ...SHOWN.map(chip), isTracks ? "Tracks" : "Finished"], some.map(cells)),
        ),
      ]
    );
  }

  root.className = "sheet";
  fill(
    root,
    rows.length
      ? Object.keys(KINDS).map(section)
      : empty("No labels yet", "Each person's counts appear here once they begin."),
  );
}
