"""The format: what it accepts, and how it refuses."""

import re

import numpy as np
import pytest
from PIL import Image

from alongside import AlongsideError
from alongside.simulate import load_scenario
from alongside.simulate.scenarios import scenario_text

# Two rooms, joined by a gap of 0.55 m: enough for a person, and not for the robot.
ROOMS = """
places = { desk = [3, 0] }
[workspace]
boundary = [[-5, -2], [5, -2], [5, 2], [-5, 2]]
obstacles = [[[0, -2], [1, -2], [1, 1.45], [0, 1.45]], [[-3, -2], [-3, -1], [-5, -1]]]
"""
ROBOT = "[robot]\nstart = [-4, 0]\n"
ADA = '[[people]]\nstart = [2, 0]\n[[people]]\nname = "ada"\n'
WALKER = ADA + "start = [-1, 0]\ngoal = [-2, 1]\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ADA + "strat = [0, 0]", "people 2 (ada): There is no key 'strat'. Did you mean 'start'?"),
        (ADA + "SPEED = 1", "people 2 (ada): There is no key 'SPEED'. Did you mean 'speed'?"),
        (ROBOT + "maxspeed = 1", "robot: There is no key 'maxspeed'. Did you mean 'max_speed'?"),
        ("[vary]\na = [0, 1]\n" + ADA + 'start = ["a + b", 0]', "There is no 'b' in [vary]"),
        ("[vary]\ndesk = [0, 1]", "vary.desk: The name must be one word, and not a place's."),
        ("[robots]", "There is no key 'robots'. Did you mean 'robot'?"),
        (ROBOT + "[variants.big]\nrobot.raduis = 1", "variants.big: robot: There is no key 'raduis'"),
        (ADA + 'start = "dsek"', "people 2 (ada): start: There is no place 'dsek' in [places]. Did you mean"),
        (ADA + "start = [0.5, 0]", "people 2 (ada): The start [0.5, 0] is inside a wall"),
        (ADA + "start = [9, 0]", "people 2 (ada): The start [9, 0] is inside a wall or outside"),
        (ADA + "start = [1.1, 0]", "people 2 (ada): The start [1.1, 0] is 0.1 m from a wall"),
        (ADA + "start = [-1, 0]\ngoal = [0.5, 0]", "people 2 (ada): The goal [0.5, 0] is inside a wall"),
        (
            ADA + 'start = [-1, 0]\ngoals = ["desk", [-1, 1], [3, 3]]',
            "people 2 (ada): The goal [3, 3] is inside a wall or outside",
        ),
        ("[robot]\nstart = [0.5, 0]", "robot: The start [0.5, 0] is inside a wall"),
        (ROBOT + 'goal = "desk"', "robot: The goal [3, 0] cannot be reached from [-4, 0]"),
        (ROBOT + "goal = [0.5, 0]", "robot: The goal [0.5, 0] is inside a wall"),
        (ROBOT + "goals = [[-2, 0], [-2, 0.1]]", "robot: The goal [-2, 0.1] is within goal_tolerance"),
        (ROBOT + "goals = [-2, 0]", "robot.goals: Write a list of places, as in [[-2, 0]]"),
        (ROBOT + 'path = ["desk"]', "robot: The path from [-4, 0] to [3, 0] touches a wall"),
        (ROBOT + "goal = [-2, 0]\npath = [[-2, 0]]", "robot: Give either goal or path"),
        (ROBOT + "goal = [-2, 0]\nmax_speed = 6", "robot: At max_speed it could jump a wall"),
        (ROBOT + "goal = [-2, 0]\nmax_speed = -1", "robot: max_speed must be"),
        (ROBOT + "max_speed = 1", "robot: max_speed does not apply"),
        (
            ROBOT + "tour = { legs = 2, next.desk = [[2, 1]] }",
            "robot.tour: The place at [2, 1] has no entry",
        ),
        (ROBOT + ADA + "start = [-4, 0.5]", "people 2 (ada): The start [-4, 0.5] overlaps the robot's"),
        (ADA, "people 2 (ada): start is missing"),
        (ADA + "start = [1, 2, 3]", "people 2 (ada): start: Write a point as [x, y]"),
        (ADA + "start = [nan, 0]", "people 2 (ada): start: Each value must be a finite number"),
        (WALKER + 'speed = "1.2"', "people 2 (ada): speed: Each value must be a finite number"),
        (WALKER + "speed = [2, 1]", "people 2 (ada): speed: Write the lesser number first"),
        (WALKER + "count = 0", "people 2 (ada): count: Input should be greater"),
        (WALKER + "pause = 2", "people 2 (ada): pause does not apply"),
        (WALKER + "loop = true", "people 2 (ada): loop needs two goals"),
        (WALKER + "group = true", "people 2 (ada): A group needs a count"),
        (WALKER + "start_time = 60", "people 2 (ada): start_time must come before"),
        (WALKER + 'model = "sfm"\nresponse = "neutral"', "people 2 (ada): response does not apply"),
        (WALKER + 'model = "orca"\nresponse = "neutral"', "people 2 (ada): response does not apply"),
        (WALKER + "response = { neutral = 0.5 }", "people 2 (ada): The shares of response must add up"),
        (WALKER + 'model = "mine.safetensors"', "people 2 (ada): The model 'mine.safetensors' is neither"),
        (WALKER + 'data = "a.txt"', "people 2 (ada): data does not apply"),
        (WALKER + 'model = "replay"', "people 2 (ada): goal does not apply to replayed people"),
        (
            ADA + 'model = "replay"\ndata = "a"\noptions.robot = 1.5',
            "people 2 (ada): The option robot takes text",
        ),
        (WALKER + "rate = 100", "An episode would have 6,001 people"),
        (WALKER + '[[people]]\nname = "ada"', "people 3 (ada): An earlier entry has this name"),
        ("[people]\nstart = [2, 0]", "people: Write a list in square brackets"),
        ("", "There is nobody in it"),
        (
            "a =\xa01",
            r"This is not valid TOML: Invalid value (at line 6, column 4). Fix that place, at '\xa0'",
        ),
    ],
)
def test_a_mistake_names_the_file_and_the_entry(written, text, message):
    with pytest.raises(AlongsideError, match=re.escape(f"hall.toml: {message}")):
        written(ROOMS + text)


def test_a_gap_that_is_too_narrow_makes_a_goal_unreachable(written):
    text = ROOMS + ADA + 'start = [-1, 0]\ngoal = "desk"'
    assert written(text).cases[0].people().goals[1].tolist() == [3, 0]
    with pytest.raises(AlongsideError, match=r"people 2 \(ada\): The goal \[3, 0\] cannot be reached"):
        written("person_radius = 0.3" + text)


def test_people_who_cannot_all_stand_somewhere_are_refused(written):
    with pytest.raises(AlongsideError, match=r"hall.toml: people 1: There is no room"):
        written("[[people]]\nstart = [0, 0]\ncount = 2").cases[0].people()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: (
            'model = "SRFM"\n' + text.replace("[robot]", '[robot]\ndrive = "Differential"')
        ).encode(),
    ],
)
def test_a_copy_saved_another_way_is_the_same_scenario(tmp_path, saved):
    (tmp_path / "a.toml").write_bytes(saved(scenario_text("towers")))
    copy, original = (load_scenario(one, variant="PR2").cases[3] for one in (tmp_path / "a.toml", "Towers"))
    assert (copy.robot, copy.goals) == (original.robot, original.goals)
    assert copy.people().traits == original.people().traits


def test_other_encodings_are_named(tmp_path):
    (tmp_path / "a.toml").write_text("# Café\n" + scenario_text("towers"), encoding="cp1252")
    with pytest.raises(AlongsideError, match=r"a\.toml is not UTF-8"):
        load_scenario(tmp_path / "a.toml")


def test_variants_merge_tables_replace_values_and_remove_with_false(written):
    text = """
        robot = { start = [0, 0], goal = [3, 0], radius = 0.2 }
        variants.big.robot.radius = 0.5
        variants.parked.robot.goal = false
    """
    big, parked = (written(text, variant=names) for names in ("big", ["big", "parked"]))
    assert (big.cases[0].robot.radius, big.cases[0].goal) == (0.5, (3, 0))
    assert (parked.steered, parked.cases[0].robot.radius, parked.cases[0].poses) == (False, 0.5, [(0, 0, 0)])


def test_a_map_is_found_beside_the_file(written, tmp_path):
    cells = np.full((40, 80), 254, np.uint8)
    cells[10:, 38:42] = 0  # a wall at x = 4 m, from y = 0 to 3 m
    Image.fromarray(cells).save(tmp_path / "floor.pgm")
    about = "image: floor.pgm\nresolution: 0.1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\n"
    (tmp_path / "floor.yaml").write_text(about + "free_thresh: 0.2\n")
    text = 'workspace.map = "floor.yaml"\nrobot = {{ start = [{}, 1], goal = [7, 1] }}'
    case = written(text.format(1)).cases[0]
    assert 7.3 < case.guide.distance((1, 1), (7, 1)) < 7.8  # 2 × √(2.8² + 2²) + 0.4 = 7.28 for a point
    with pytest.raises(AlongsideError, match=r"robot: The start \[4, 1\] is inside a wall"):
        written(text.format(4))


def test_a_run_records_the_models_that_its_people_have(written):
    text = "people = [{ start = [0, 0], model = 'sfm' }, { start = [2, 0], model = 'neurosfm' }]"
    assert written(text, variant=None).protocol["model"] == "sfm, neurosfm"
    assert written(text, model="srfm").protocol["model"] == "srfm"


def test_a_model_that_nobody_has_is_refused(written):
    with pytest.raises(AlongsideError, match="each entry of people has its own"):
        written("model = 'neurosfm'\npeople = [{ start = [0, 0], model = 'sfm' }]")


def test_each_seed_draws_the_varied_numbers_anew(tmp_path):
    path = tmp_path / "varied.toml"
    path.write_text('vary = { side = [1, 2] }\n[robot]\nstart = [0, "side"]\ngoal = [5, "0.5 - side"]\n')
    cases, again = (load_scenario(path, episodes=n, seed=seed).cases for n, seed in ((20, 0), (1, 3)))
    sides = np.array([case.start[1] for case in cases])
    assert 1 <= sides.min() < 1.25 < 1.75 < sides.max() <= 2
    assert [case.goal[1] for case in cases] == pytest.approx(0.5 - sides)
    assert again[0].start == cases[3].start
