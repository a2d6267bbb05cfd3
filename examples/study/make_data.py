"""Simulate the trials of study.toml, and make up its answers. Nothing that this writes is from a person.

python make_data.py FOLDER
alongside study analyze FOLDER/study.toml
"""

import csv
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from alongside import load_scenario, write_scene
from alongside.plan import Settings
from alongside.simulate import WithPlanner
from alongside.simulate.episode import as_scene, play
from alongside.study import Schedule, read_study, trial_costs
from alongside.study.questionnaires import load_instrument
from alongside.world.meta import Meta

# The made-up participants mind their personal space far more than the planner does, and the walls far less.
PLANTED = {"personal_space": 30, "collision": 0.1, "workspace": 0.05}  # times the default weights
# Of Discomfort's, Competence's and TLX's six items each: the mean, and the change with annoyance.
MEANS = np.array([3] * 6 + [5.5] * 6 + [5, 4, 5, 17, 5, 5])
SLOPES = np.array([0.9] * 6 + [-0.5] * 6 + [0.5, 0.01, 0.01, -0.01, 0.3, 1.2])
HIGHEST = [9] * 12 + [21] * 6
COMMENTS = ("It kept out of my way.", "Hard to tell where it was going.", "It came too close to me.")
OF_QUALTRICS = ("StartDate", "IPAddress", "RecipientFirstName", "synthetic")


def simulate_trials(schedule, folder):
    for seed, session in enumerate(schedule.sessions.values()):
        site = schedule.file.sites[session.site]
        cases = load_scenario(
            site.scenario, variant=site.variant, seed=10 * seed, sensing="exact", ignore_robot=0
        ).cases
        for trial in (trial for trial in schedule.trials(session) if trial.number):
            case = replace(cases[trial.number], goal=trial.goals[0], later_goals=trial.goals[1:])
            played = play(case, WithPlanner(trial.condition).start(case))
            scene = as_scene(case, played, Meta(source="simulated"))
            write_scene(scene, folder / "trials" / session.name / f"{trial.condition}.parquet")


def annoyances(study):
    """Each trial's cost at the planted weights, in standard deviations."""
    costs = trial_costs(study)
    terms = costs.drop("site", "session", "trial", "condition")
    total = sum(term * getattr(Settings(), term.name).weight * PLANTED.get(term.name, 1) for term in terms)
    return dict(zip(costs["session", "trial"].rows(), (total - total.mean()) / total.std(), strict=True))


def header(schedule):
    """As Qualtrics exports it: codes, questions and import ids."""
    forms = (load_instrument(*entry, schedule.path) for entry in schedule.file.questionnaires.items())
    items = [f"Rate - {item.label}" for form in forms for item in form.items.values()]
    codes = [*OF_QUALTRICS, "Q1", "Q2", *(f"Q3_{number}" for number in range(1, len(items) + 1)), "Q4"]
    questions = [*OF_QUALTRICS, "Your code", "Trial", *items, "Anything else?"]
    return [codes, questions, [f'{{"ImportId":"{code}"}}' for code in codes]]


def responses(schedule, annoyance, rng):
    for code, session in schedule.session_of.items():
        temper = np.repeat(rng.normal(0, (0.7, 0.8, 1.6)), 6) * np.sign(SLOPES)
        for trial in range(1, len(session.order) + 1):
            felt = annoyance.get((session.name, trial), 0) + rng.normal(0, 0.4)
            answers = np.clip(MEANS + temper + SLOPES * felt + rng.normal(0, 0.9, 18), 1, HIGHEST).round()
            cells = ["" if rng.random() < 0.01 else int(answer) for answer in answers]
            comment = "Synthetic: " + COMMENTS[np.digitize(felt, (-0.5, 0.5))] if rng.random() < 0.15 else ""
            yield ["2026-01-01 10:00:00", "192.0.2.1", "Somebody", "yes", code, trial, *cells, comment]


def closing_survey(schedule, rng):
    """As Google Forms exports it. One participant opts out."""
    questions = ["How old are you?", "Have you worked with robots?", "May we use your data?"]
    yield ["Your code", *questions, "synthetic"]
    for place, code in enumerate(schedule.session_of):
        yield [code, rng.integers(19, 45), rng.choice(["Yes", "No"]), "No" if place == 4 else "Yes", "yes"]


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def main(folder):
    folder.mkdir(parents=True)
    path, rng = Path(shutil.copy(Path(__file__).with_name("study.toml"), folder)), np.random.default_rng(0)
    schedule = Schedule(path)
    simulate_trials(schedule, folder / "data")
    each_trial, at_the_end = (folder / source.file for source in schedule.file.responses)
    write(at_the_end, closing_survey(schedule, rng))
    write(each_trial, header(schedule))  # so that the study can be read, for its trials' costs
    write(each_trial, [*header(schedule), *responses(schedule, annoyances(read_study(path)), rng)])
    print(path)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "runs/study"))
