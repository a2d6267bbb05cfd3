"""CoMind's Figs. 11 to 15 and Tables S5 and S7, for any data in its layout."""

from collections import Counter
from pathlib import Path

from alongside.files.atomic import PathLike, new_file
from alongside.intent.labels import LEVELS
from alongside.intent.stats import Counts, Stats, TaskStats
from alongside.report.intent_page import check_page_name
from alongside.report.plotting import PALETTE, Figure, as_text, axis, figure
from alongside.report.rendering import render
from alongside.report.tables import NONE, Table, listed

TOP = 15  # bars, as in Fig. 13
_SECTIONS = {
    "anticipation": "Anticipation (Fig. 13)",
    "joint-attention": "Joint attention (Fig. 14)",
    "handover": "Handover (Fig. 15)",
}
_COUNTED = {"cues": "Cue types", "verbs": "Verbs", "flows": "Delivery flow", "initiators": "Initiator"}


def stats_tables(stats: Stats) -> list[Table]:
    lacking = [
        f"No video of {len(stats.without_video):,}: {why}" for why in [*stats.without_video.values()][:1]
    ]
    recorded = [
        f"{len(stats.minutes):,}",
        f"{stats.hours:.2f}",
        f"{60 * stats.hours / (len(stats.minutes) or 1):.1f}",
    ]
    events, mentions = [], []
    for name, task in stats.tasks.items():
        rate = NONE if task.events_per_hour is None else f"{task.events_per_hour:.1f}"
        counts = (
            task.recordings,
            task.unlabelled,
            task.skipped,
            *(len(task.categories[one]) for one in LEVELS),
        )
        events.append([name, f"{task.events:,}", rate, *(f"{count:,}" for count in counts)])
        shares = [f"{share:.2%}" for share in task.mentions.values()] or [NONE] * 4
        mentions.append([name, *shares, f"{task.transcribed:,}"])
    people = [
        [trait.capitalize(), value, f"{count:,}", f"{count / (stats.participants or 1):.1%}"]
        for trait, counted in stats.demographics.items()
        if trait != "age"
        for value, count in counted.items()
    ]
    tables = [
        Table(
            "Recordings",
            ["Split", "With a video", "Hours", "Mean minutes"],
            [[stats.split, *recorded]],
            "".join(lacking),
        ),
        Table(
            "Events (Table S7)",
            [
                "Task",
                "Events",
                "Per hour",
                "Recordings",
                "No label",
                "Marked skip",
                "Nouns",
                "Level 2",
                "Level 3",
            ],
            events,
            "The rate is over all recordings that have a video.",
        ),
        Table(
            "The object is named in the last 10 s (Table S5)",
            ["Task", "Level 1", "Level 2", "Level 3", "Any level", "Events"],
            mentions,
            "Of labelled events with a transcript. The label itself must occur in it, in any letter case.",
        ),
        Table("Participants", ["Trait", "Value", "People", "Share"], people, "Each person counts once."),
    ]
    return [table for table in tables if table.rows]


def write_stats_report(stats: Stats, path: PathLike, *, force: bool = False) -> Path:
    check_page_name(path := Path(path))
    lengths = _histogram("Length", list(stats.minutes.values()), "Minutes", "Recordings")
    sections = {
        "Recordings (Fig. 11)": [lengths] if stats.minutes else [],
        "Participants (Fig. 12)": [_of_trait(*one) for one in stats.demographics.items()],
    } | {title: _of_task(stats.tasks[name]) for name, title in _SECTIONS.items() if name in stats.tasks}
    page = render(
        "intent_stats.html",
        name=stats.data,
        summary=_summary(stats),
        tables=stats_tables(stats),
        sections=sections,
    )
    with new_file(path, force=force) as scratch:
        scratch.write_text(page, "utf-8", errors="replace")
    return path


def _summary(stats: Stats) -> str:
    events = [f"{task.events:,} of {name}" for name, task in stats.tasks.items()]
    text = f"Recordings with a video: {len(stats.minutes):,}, of {stats.hours:.2f} hours in all."
    return text + (f" Labelled events: {listed(events)}." if events else "")


def _of_trait(trait: str, counts: Counts) -> Figure:
    years = {int(age): count for age, count in counts.items() if trait == "age" and age.isdecimal()}
    if not years:  # bands such as 18-25 too
        return _bars(trait.capitalize(), counts, "People")
    others = sum(counts.values()) - sum(years.values())
    title = f"Age, without {others:,} not given in whole years" if others else "Age"
    bars = {"type": "bar", "x": list(years), "y": list(years.values())}
    return _plain(title, bars, axis("Years"), _count_axis("People", max(years.values())))


def _of_task(task: TaskStats) -> list[Figure]:
    figures = [_bars(_COUNTED[name], counts) for name, counts in task.counts.items()]
    if task.times_to_handover:
        figures.append(_histogram("Time to handover", task.times_to_handover, "Seconds", "Events"))
    if task.categories[1]:
        figures.append(_bars("Objects", task.categories[1]))
    return [*figures, _sunburst(task)] if task.hierarchy else figures


def _bars(title: str, counts: Counts, unit: str = "Events") -> Figure:
    names = list(counts)[:TOP]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [counts[name] for name in names],
        "y": [*map(_shown, names)],
    }
    title += f": the top {TOP} of {len(counts):,}" if len(counts) > TOP else ""
    rows = {"type": "category", "autorange": "reversed", "automargin": True, "dtick": 1, "ticksuffix": " "}
    return _plain(title, bars, _count_axis(unit, counts[names[0]]), rows)


def _histogram(title: str, values: list[float], unit: str, counted: str) -> Figure:
    bars = {"type": "histogram", "x": [round(value, 3) for value in values], "nbinsx": 20}
    return _plain(title, bars, axis(unit, rangemode="tozero"), _count_axis(counted, len(values)))


def _sunburst(task: TaskStats) -> Figure:
    sizes = Counter[tuple[str, ...]]()
    for *path, count in task.hierarchy:
        sizes.update({tuple(map(str, path[:depth])): count for depth in LEVELS})
    numbers = {path: str(number) for number, path in enumerate(sizes)}
    rings = {
        "type": "sunburst",
        "ids": list(numbers.values()),
        "parents": [numbers.get(path[:-1], "") for path in sizes],
        "labels": [_shown(path[-1]) for path in sizes],
        "values": list(sizes.values()),
        "branchvalues": "total",
    }
    margin = {"l": 0, "r": 0, "t": 40, "b": 0}
    return figure(
        "Objects from level 3 to level 1", [rings], {}, {}, height=460, margin=margin, colorway=PALETTE
    )


def _plain(title: str, trace: Figure, across: Figure, up: Figure) -> Figure:
    margin = {"l": 55, "r": 10, "t": 40, "b": 45}
    return figure(title, [trace], across, up, showlegend=False, margin=margin, bargap=0.15, colorway=PALETTE)


def _count_axis(title: str, most: int) -> Figure:
    return axis(title, **({"dtick": 1} if most < 10 else {}))


def _shown(name: str) -> str:
    return as_text(name.replace("_", " "))
