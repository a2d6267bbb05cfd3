"""Draws docs/force-fields.png: the shipped neurosfm's part of `alongside predict fields`, as one picture."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from PIL import Image

from alongside.forces import load_forces
from alongside.forces.bodies import PERSON_RADIUS
from alongside.report.force_fields import ARROWS, CURVES, POSITIONS, SHADES, STRONGEST, WEAKEST, XS, YS
from alongside.report.force_probes import ENCOUNTERS, SPEED, encounter_force
from alongside.web.colours import COLOURS

DOCS = Path(__file__).parents[1] / "docs"
plt.rcParams.update({"font.size": 9, "axes.titlesize": 10, "axes.titlelocation": "left", "figure.dpi": 110})


def save(figure, name):
    """With a palette, which makes the file a third of the size."""
    figure.canvas.draw()
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(DOCS / name, optimize=True)
    print(f"docs/{name}: {(DOCS / name).stat().st_size / 1e3:.0f} kB")


def draw_map(axes, model, encounter):
    forces = encounter_force(model, encounter, POSITIONS)
    shades = LinearSegmentedColormap.from_list("force", SHADES)
    mesh = axes.pcolormesh(XS, YS, abs(forces), cmap=shades, norm=LogNorm(WEAKEST, STRONGEST))
    felt = abs(forces[ARROWS]) >= WEAKEST
    at, way = POSITIONS[ARROWS][felt], np.sign(forces[ARROWS][felt])
    axes.quiver(
        at.real, at.imag, way.real, way.imag, pivot="mid", scale=22, width=0.005, color=COLOURS["wall"]
    )
    colour = COLOURS["robot" if encounter.is_robot else "wall"]
    axes.add_patch(plt.Circle((0, 0), encounter.radius + PERSON_RADIUS, color=colour))
    if way := 0.35 * np.sign(encounter.velocity):
        axes.arrow(-way.real, -way.imag, way.real, way.imag, width=0.09, head_length=0.35, color="w", lw=0)
    axes.set(title=encounter.title, aspect="equal")
    return mesh


def main():
    model, figure = load_forces("neurosfm"), plt.figure(figsize=(9.6, 7.2), layout="constrained")
    top, bottom = figure.subfigures(2, height_ratios=(5, 2))
    top.suptitle(f"neurosfm: the force on a person who walks to the right at {SPEED} m/s, by where they are")
    maps = top.subplots(2, 3, sharex=True, sharey=True)
    for axes, encounter in zip(maps.flat, ENCOUNTERS, strict=False):
        mesh = draw_map(axes, model, encounter)
    plt.setp(maps[-1], xlabel="x, m")
    plt.setp(maps[:, 0], ylabel="y, m")
    top.colorbar(mesh, ax=maps, label="Force, m/s²", format="%g", aspect=40, pad=0.01)
    for axes, curve in zip(bottom.subplots(1, 3), (CURVES[0], *CURVES[-2:]), strict=True):
        axes.axhline(0, color=COLOURS["trail"], lw=0.8)
        axes.plot(curve.at, curve.read(model, curve.at), color=COLOURS["robot"])
        axes.set(title=curve.title, xlabel=curve.labels[0], ylabel="Force, m/s²")
    save(figure, "force-fields.png")


if __name__ == "__main__":
    main()
