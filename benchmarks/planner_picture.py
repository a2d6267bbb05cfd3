"""Draws docs/planner.png: the forecasts, rollouts and plan of one step of the default planner."""

import matplotlib.pyplot as plt
import numpy as np
from force_picture import save
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm

from alongside import Planner, Robot, Workspace
from alongside.web.colours import COLOURS

ROBOT = Robot("differential", radius=0.3, max_speed=1.0, max_acceleration=1.0)
GOAL, PILLAR = (6.5, 0.0), [(3.4, 1.3), (4.2, 1.3), (4.2, 2.1), (3.4, 2.1)]
# Where each person is at the step that is drawn, and their velocity.
PEOPLE = np.array([[(5.6, 0.25), (-1.0, 0.0)], [(1.4, 2.6), (0.1, -0.35)], [(3.0, -2.3), (0.0, 0.0)]])
SHOWN = 400  # rollouts


def last_step():
    seen = []

    def keep(rollouts):
        if len(rollouts.positions) > SHOWN:  # it is also asked about the best sample and the mean
            seen[:] = rollouts.positions.copy(), rollouts.controls.copy()
        return np.zeros(len(rollouts.positions))

    planner = Planner(ROBOT, workspace=Workspace.box(-1, -3, 7.5, 3.2, obstacles=[PILLAR]), costs=[keep])
    for time in np.arange(-30, 1) / 10:
        people = dict(enumerate(PEOPLE[:, 0] + time * PEOPLE[:, 1]))
        plan = planner.step(time, (0, 0, 0), GOAL, people, velocity=(0.8, 0))
    return planner, plan, seen


def draw():
    planner, plan, (positions, controls) = last_step()
    chosen = np.random.default_rng(0).choice(len(positions), SHOWN, replace=False)
    costs = sum(
        planner.evaluate(controls[chosen], (0, 0, 0), GOAL, plan.forecast, velocity=(0.8, 0)).values()
    )
    order = costs.argsort()[::-1]
    paths = np.pad(positions[chosen][order], ((0, 0), (1, 0), (0, 0)))

    figure, axes = plt.subplots(figsize=(8, 5), layout="constrained")
    lines = LineCollection(paths, array=costs[order], cmap="Blues_r", norm=LogNorm(vmax=100), linewidths=0.6)
    figure.colorbar(axes.add_collection(lines), label="A rollout's cost, in seconds of delay", shrink=0.8)
    for mode, weights in zip(plan.forecast.positions, plan.forecast.weights, strict=True):
        for start, path, weight in zip(PEOPLE[:, 0], mode, weights, strict=True):
            axes.plot(*np.vstack([start, path]).T, color=COLOURS["person"], alpha=min(0.15 + 4 * weight, 1))
    for start in PEOPLE[:, 0]:
        axes.add_patch(plt.Circle(start, 0.25, color=COLOURS["person"], zorder=4))
    axes.plot([], color=COLOURS["person"], label="People, and the modes of their forecasts")
    axes.plot(*plan.path.T, "o-", color=COLOURS["text"], markersize=4, label="The plan, every 0.4 s")
    axes.plot(*GOAL, "*", color=COLOURS["heading"], markersize=14, label="Goal")
    axes.add_patch(plt.Circle((0, 0), ROBOT.radius, color=COLOURS["robot"], zorder=4))
    axes.fill(*np.transpose(PILLAR), color=COLOURS["wall"], zorder=4)
    axes.set(xlim=(-1, 7.5), ylim=(-3, 3.2), aspect="equal", xlabel="x, m", ylabel="y, m")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    save(figure, "planner.png")


if __name__ == "__main__":
    draw()
