"""Summaries of data sets as tables of text, for the terminal and the page alike."""

from collections.abc import Iterator, Mapping
from itertools import islice

from alongside.analysis.motion import ARC, INTERVAL
from alongside.analysis.spread import Spread
from alongside.analysis.summary.datasets import Comparison, Counts, Summary
from alongside.analysis.summary.influence import ZONE, Influence, Share
from alongside.analysis.summary.robot_profile import BODIES, PERSONAL_SPACE
from alongside.report.tables import NONE, Table, joined, number, p_value, span
from alongside.world.scene import Scene

LISTED = 10  # scenes
INFLUENCED = ("Influenced, %", "Ghost, %")
GHOSTS = "Ghost is the share that the heuristic finds for a robot that is not there. Intervals are 95%."


def dataset_tables(comparison: Comparison) -> list[Table]:
    """The tables that apply to what `compare_datasets` found, for one data set or several."""
    summaries = comparison.summaries
    tables = [_contents(summaries), _motion(summaries), _speeds(summaries), _tests(comparison)]
    if any(one.counts.robots or one.influence.influenced for one in summaries.values()):
        tables.append(_influence(summaries))
    for name, summary in summaries.items():
        tables.extend(_of_robots(summary, f": {name}" if len(summaries) > 1 else ""))
    return [table for table in tables if table.rows]


def scene_table(scenes: Mapping[str, Scene]) -> Table:
    """Where the first scenes come from."""
    rows = []
    for name, scene in islice(scenes.items(), LISTED):
        meta = scene.meta
        steps = (str(step.arguments.get("format", step.name)) for step in meta.steps)
        about = joined(meta.site, meta.condition, meta.split, otherwise=NONE)
        rows.append(
            [name, f"{len(scene.agents):,}", f"{len(scene.points):,}", about, joined(*steps, otherwise=NONE)]
        )
    more = f"And {len(scenes) - LISTED:,} more, which --json lists." if len(scenes) > LISTED else ""
    return Table("Scenes", ["Scene", "Agents", "Points", "Site, condition", "Format, steps"], rows, more)


def _contents(summaries: dict[str, Summary]) -> Table:
    rows, note = [], "Recorded is the time with anyone in view. A gap is a break within a track."
    for name, summary in summaries.items():
        c = summary.counts
        counts = (f"{count:,}" for count in (c.scenes, c.people, c.robots, c.others, c.points))
        rows.append([name, *counts, _duration(c.recorded_time), _rate(c), f"{c.gaps:,}"])
        if reasons := [f"{count:,} ({reason})" for reason, count in c.left_out.items() if count]:
            note += f" Records of {name} that were not used: {', '.join(reasons)}."
    header = ["Data set", "Scenes", "People", "Robots", "Others", "Points", "Recorded", "Rate, Hz", "Gaps"]
    return Table("Contents", header, rows, note)


def _motion(summaries: dict[str, Summary]) -> Table:
    rows = [
        [name, *map(_spread, (p.tracking_duration, p.curvature, p.perception_noise, p.frame_min_distance))]
        for name, summary in summaries.items()
        if (p := summary.people).tracking_duration.count
    ]
    return Table(
        "People's tracks (THÖR's metrics)",
        ["Data set", "Duration, s", "Curvature, 1/m", "Noise, m/s²", "Closest pair, m"],
        rows,
        f"Mean±sd. Duration is of unbroken tracks, curvature of the circle through each {ARC:g} s, and "
        f"noise is the size of the acceleration over {INTERVAL:g} s steps. The closest pair is each frame's.",
    )


def _speeds(summaries: dict[str, Summary]) -> Table:
    rows = [
        [name, _spread(p.speed), number(p.median_speed), _spread(p.track_min_distance)]
        for name, summary in summaries.items()
        if (p := summary.people).tracking_duration.count
    ]
    return Table(
        "People's speed and spacing (Bi³'s Fig. 6)",
        ["Data set", "Speed, m/s", "Median speed, m/s", "Minimum distance, m"],
        rows,
        f"Mean±sd. Speeds are over {INTERVAL:g} s. Minimum distance is each track's least to a person.",
    )


def _tests(comparison: Comparison) -> Table:
    rows = []
    for pair in comparison.speed_tests:
        sizes = (f"{len(comparison.summaries[name].track_speeds):,}" for name in (pair.first, pair.second))
        test, label = pair.test, f"{pair.first} vs {pair.second}"
        u = f"{test.u:,.1f}".removesuffix(".0")
        rows.append([label, " / ".join(sizes), u, p_value(test.p), f"{test.delta:+.2f}", test.effect])
    return Table(
        "Differences in speed (PeRoI's Fig. 6)",
        ["Data sets", "Tracks", "U", "p", "Cliff's δ", "Effect"],
        rows,
        "Mann-Whitney's two-sided test on one mean speed per track, as a track's points are not independent. "
        "δ is positive where the first is faster. p is not corrected for the number of pairs.",
    )


def _influence(summaries: dict[str, Summary]) -> Table:
    rows, origins = [], ""
    for name, summary in summaries.items():
        i = summary.influence
        if labels := _origin(summary):
            origins += f" Labels of {name}: {labels}.{where_ghosts(i)}"
        if 0 < i.influenced_by_heuristic < i.influenced:
            origins += f" Of the influenced tracks, {i.influenced_by_heuristic:,} have the heuristic's label."
        counts = (f"{count:,}" for count in (i.tracks, i.with_robot, i.in_zone, i.influenced))
        rows.append([name, *counts, percent(i.share), percent(i.ghost)])
    return Table(
        "Robot-influenced tracks (PeRoI's Table V)",
        ["Data set", "Tracks", "With robot", f"In {ZONE:g} m", "Influenced", *INFLUENCED],
        rows,
        "A track is robot-influenced if it is labelled avoidance or attraction. PeRoI's own count is "
        f"nearer to those with a robot in view. {GHOSTS}{origins}",
    )


def _of_robots(summary: Summary, suffix: str) -> Iterator[Table]:
    robots = [
        [joined(r.robot_type or "robot", "moving" if r.moving else "stationary"), r.origin, f"{r.tracks:,}"]
        for r in summary.responses
    ]
    pairs, whose = list(zip(robots, summary.responses, strict=True)), ["Robot", "Labels by", "Tracks"]
    yield Table(
        f"Influenced by each robot{suffix}",
        [*whose, *INFLUENCED],
        [[*robot, percent(r.influenced), percent(r.ghost)] for robot, r in pairs],
        f"Of people ever in view with that robot. {GHOSTS}",
    )
    yield Table(
        f"Responses to robots (PeRoI's Table IV){suffix}",
        [*whose, "Attraction", "Neutral", "Avoidance", "Mean, m", "Closest, m"],
        [
            [
                *robot,
                *(number(share, 1) for share in (r.attraction, r.neutral, r.avoidance)),
                *map(number, (r.average_distance, r.closest_distance)),
            ]
            for robot, r in pairs
        ],
        "Responses are in percent of the people ever in view with a robot. Mean and closest are the distance "
        "between centres over that time, averaged over tracks. "
        f"Labels: {_origin(summary) or 'none'}.",
    )
    yield Table(
        f"Robots' motion (Bi³'s Fig. 7){suffix}",
        ["Site, condition", "Runs", "Closest, m", "Accel., m/s²", "Speed, m/s", "Efficiency"],
        [
            [
                joined(m.site, m.condition),
                f"{m.runs:,}",
                *map(_spread, (m.min_distance, m.acceleration, m.velocity, m.path_efficiency)),
            ]
            for m in summary.robot_motion
        ],
        f"Mean±sd over runs (one robot in one scene), with motion over {INTERVAL:g} s steps. Efficiency "
        "is the straight line over the distance driven, for each leg between changes of goal or gaps.",
    )
    yield Table(
        f"Robots' clearance (NavWareSet's metrics){suffix}",
        ["Site, condition, robot", "Runs", "Vavg, m/s", "PLavg, m", "PSC, %", "DHmin, m"],
        [
            [
                joined(c.site, c.condition, c.robot_type),
                f"{c.runs:,}",
                *map(number, (c.v_avg, c.pl_avg, c.psc, c.dh_min)),
            ]
            for c in summary.robot_clearance
        ],
        f"From the points as recorded. Clearance is the distance to the nearest person less {BODIES:g} m. "
        f"PSC is the share of points with under {PERSONAL_SPACE:g} m of it, so lower is better. DHmin is the "
        "mean of each run's least.",
    )


def percent(share: Share | None) -> str:
    if share is None:
        return NONE
    return f"{share.percent:.1f} ({span(share.low, share.high, 0 if share.percent >= 10 else 1)})"


def where_ghosts(influence: Influence) -> str:
    if influence.ghost is None:
        return ""
    if influence.ghosts_in_control:
        return " Its ghosts are in the recordings without a robot."
    return " Its ghosts share recordings with the real robot, which can raise their rate."


def _origin(summary: Summary) -> str:
    sources = {
        "from the data": summary.influence.labels_from_data,
        "by people": summary.influence.labels_from_people,
        "by programs": summary.influence.labels_from_programs,
        "by the heuristic": summary.influence.labels_from_heuristic,
    }
    return " and ".join(f"{count:,} {source}" for source, count in sources.items() if count)


def _spread(spread: Spread) -> str:
    return number(spread.mean) + (f"±{spread.sd:.2f}" if spread.count > 1 else "")


def _duration(seconds: float) -> str:
    size, unit = (3600, "h") if seconds >= 7200 else (60, "min") if seconds >= 120 else (1, "s")
    return f"{seconds / size:.1f} {unit}"


def _rate(counts: Counts) -> str:
    rates = (f"{float(f'{rate:.3g}'):g}" for rate in (counts.lowest_rate, counts.highest_rate) if rate)
    return "–".join(dict.fromkeys(rates)) or NONE
