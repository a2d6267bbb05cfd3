"""The page of force fields: each model's force on one person, with the same scales for all models."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alongside.checks import check_choice, check_count
from alongside.files.atomic import PathLike, new_file
from alongside.forces import ForceModel, load_forces
from alongside.forces.bodies import PERSON_RADIUS
from alongside.forces.walls import WALL_RANGE
from alongside.report.excerpts import Points
from alongside.report.force_probes import (
    ENCOUNTERS,
    GOAL_DISTANCE,
    SPEED,
    Encounter,
    encounter_force,
    goal_force,
    wall_force,
)
from alongside.report.maps import floor, paths
from alongside.report.plotting import PALETTE, Figure, Part, as_text, axis, colour, figure
from alongside.report.rendering import render
from alongside.web.colours import COLOURS
from alongside.world.arrays import Floats

XS, YS = np.arange(-50, 31) / 10, np.arange(-32, 33) / 10  # m
POSITIONS = XS + 1j * YS[:, None]
ARROWS = np.s_[2::5, 3::5]  # of POSITIONS
ARROW = 0.34 * np.array([-0.5, 0.5, 0.15 + 0.2j, 0.5, 0.15 - 0.2j])  # m: an arrow's polyline, along +x
WEAKEST, STRONGEST = 0.01, 10.0  # m/s², the ends of the logarithmic colour scale
SHADES = ("#ffffff", "#fdeec2", "#f7bd6b", "#ec7a4d", "#b8325a")


class Curve(NamedTuple):
    title: str
    caption: str
    force: str
    labels: tuple[str, str]
    at: Floats
    read: Callable[[ForceModel, Floats], Floats]


_TO_WALL, _FORWARD = "From the person's centre to the wall, m", "Forward force, m/s²"
_CLEARANCES = np.linspace(PERSON_RADIUS, WALL_RANGE + PERSON_RADIUS, 121)
CURVES = (
    Curve(
        "Wall beside: the push away",
        "The person walks along a straight wall.",
        "obstacle",
        (_TO_WALL, "Force away from the wall, m/s²"),
        _CLEARANCES,
        lambda model, distances: wall_force(model, distances, -1j).imag,
    ),
    Curve(
        "Wall beside: the drag",
        "The same wall. Below 0 it slows the person down.",
        "obstacle",
        (_TO_WALL, _FORWARD),
        _CLEARANCES,
        lambda model, distances: wall_force(model, distances, -1j).real,
    ),
    Curve(
        "Wall ahead",
        "The person walks straight at a wall. Below 0 they brake.",
        "obstacle",
        (_TO_WALL, _FORWARD),
        _CLEARANCES,
        lambda model, distances: wall_force(model, distances, 1).real,
    ),
    Curve(
        "Goal, by speed",
        f"The person wants {SPEED} m/s, and has {GOAL_DISTANCE:g} m to go.",
        "goal",
        ("Speed towards the goal, m/s", _FORWARD),
        np.linspace(0, 2.5, 101),
        lambda model, speeds: goal_force(model, speeds).real,
    ),
    Curve(
        "Goal, by distance",
        f"The person still walks at {SPEED} m/s. Below 0 they brake to arrive.",
        "goal",
        ("Distance to the goal, m", _FORWARD),
        np.linspace(0.05, 5, 100),
        lambda model, distances: goal_force(model, goal_distance=distances).real,
    ),
)


def write_force_fields(
    models: Mapping[str, str | PathLike | ForceModel], path: PathLike, *, force: bool = False
) -> Path:
    """Write the page. `models` maps a label to a shipped name, a trained file or a model."""
    check_count("The number of models", len(models), 1, len(PALETTE))
    check_choice(f"The suffix of {path}", Path(path).suffix.lower(), (".html",))
    loaded = {name: load_forces(model) for name, model in models.items()}
    with new_file(path, force=force) as scratch:
        page = render(
            "force_fields.html",
            names=list(loaded),
            speed=SPEED,
            weakest=WEAKEST,
            maps={one: [_panel(name, model, one) for name, model in loaded.items()] for one in ENCOUNTERS},
            curves=[_curves(loaded, curve) for curve in CURVES],
        )
        scratch.write_text(page, encoding="utf-8")
    return Path(path)


def _panel(name: str, model: ForceModel, encounter: Encounter) -> tuple[Figure | None, str]:
    """A map, unless no force acts at all, and its caption."""
    forces = encounter_force(model, encounter, POSITIONS)
    strongest = np.nanmax(abs(forces))
    caption = f"At most {strongest:.2f} m/s²."
    if not model.acts(encounter.force):
        off = f"The {encounter.force} force is off"
        if not strongest:
            return None, f"{name}: {off.lower()}."
        caption = f"{off}: this is the {'obstacle' if encounter.is_robot else 'pedestrian'} force. {caption}"
    traces = [_shading(np.abs(forces)), *_arrows(POSITIONS[ARROWS], forces[ARROWS]), _overlap_disc(encounter)]
    plot = floor(name, traces, POSITIONS[0, 0], POSITIONS[-1, -1], ("x, m", "y, m"))
    plot["layout"] |= {"height": 320, "showlegend": False, "margin": {"l": 40, "r": 0, "t": 32, "b": 40}}
    for side in ("xaxis", "yaxis"):
        plot["layout"][side] |= {"constrain": "domain", "showline": True, "mirror": True, "showgrid": False}
    return plot, caption


def _shading(sizes: Floats) -> Part:
    sizes, ticks = np.nan_to_num(sizes), np.geomspace(WEAKEST, STRONGEST, 4)
    return {
        "type": "heatmap",
        "x": XS.tolist(),
        "y": YS.tolist(),
        "z": np.log10(sizes.clip(WEAKEST)).round(2).tolist(),
        "zmin": np.log10(WEAKEST),
        "zmax": np.log10(STRONGEST),
        "customdata": sizes.round(3).tolist(),
        "hovertemplate": "%{customdata} m/s² at (%{x}, %{y})<extra></extra>",
        "colorscale": list(zip(np.linspace(0, 1, len(SHADES)), SHADES, strict=True)),
        "colorbar": {
            "title": {"text": "m/s²"},
            "tickvals": np.log10(ticks).tolist(),
            "ticktext": [f"{tick:g}" for tick in ticks],
            "thickness": 8,
            "outlinewidth": 0,
        },
    }


def _arrows(positions: Points, forces: Points) -> list[Part]:
    is_drawn = abs(forces) >= WEAKEST
    lines = positions[is_drawn, None] + np.sign(forces[is_drawn, None]) * ARROW
    return [trace | {"hoverinfo": "skip"} for trace in paths("force", list(lines), COLOURS["wall"], 0.8)[:1]]


def _overlap_disc(encounter: Encounter) -> Part:
    """The disc in which the two would overlap."""
    outline = (encounter.radius + PERSON_RADIUS) * np.exp(1j * np.linspace(0, 2 * np.pi, 49))
    shade = COLOURS["robot" if encounter.is_robot else "wall"]
    return paths("touching", [outline], shade)[0] | {"fill": "toself", "fillcolor": shade}


def _curves(models: Mapping[str, ForceModel], curve: Curve) -> tuple[Figure | None, str]:
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": as_text(name),
            "x": curve.at.round(3).tolist(),
            "y": curve.read(model, curve.at).round(4).tolist(),
            "line": {"color": colour(index)},
        }
        for index, (name, model) in enumerate(models.items())
        if model.acts(curve.force)
    ]
    without = ", ".join(name for name, model in models.items() if not model.acts(curve.force))
    off = f" The {curve.force} force is off in {without}." if without else ""
    if not traces:
        return None, f"{curve.title}.{off}"
    return figure(curve.title, traces, *map(axis, curve.labels)), curve.caption + off
