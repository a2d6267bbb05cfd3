import pickle
import re
from dataclasses import replace

import numpy as np
import pytest

from alongside import AlongsideError, Robot
from alongside.analysis.curation import Filters
from alongside.plan import Settings
from alongside.simulate.sensing import Sensing

ROBOT = Robot("differential", 0.3, 1.0)


@pytest.mark.parametrize(
    ("settings", "change", "message"),
    [
        (Settings(), {"caution": 2}, "caution must be a finite number from 0 to 1, not 2."),
        (Settings(), {"caution": True}, "caution must be a finite number from 0 to 1, not True."),
        (Settings(), {"dt": "0.4"}, "dt must be a finite number from 0.001 to 10, not '0.4'."),
        (Settings(), {"dt": 10**400}, "dt must be a finite number from 0.001 to 10"),
        (Settings(), {"temperature": np.inf}, "temperature must be a finite number above 0, not inf."),
        (Settings(), {"horizon": 2.5}, "horizon must be a whole number from 1 to 1000, not 2.5."),
        (Settings(), {"horizon": None}, "horizon must be a whole number from 1 to 1000, not None."),
        (Settings(), {"reactive": "no"}, "reactive must be true or false, not 'no'."),
        (Settings(), {"pass_on": "up"}, "pass_on must be one of right, left, not 'up'."),
        (Settings().collision, {"fade": 0}, "collision.fade must be a finite number from 0.001 to 1e+09"),
        (Filters(), {"min_length": -1}, "min_length must be a finite number of 0 or more, not -1."),
        (Sensing(), {"noise": np.nan}, "noise must be a finite number from 0 to 10, not nan."),
        (ROBOT, {"footprint": (1, 9)}, "must be 2 values, each a finite number from 0.02 to 6, not (1, 9)."),
    ],
)
def test_a_message_names_the_setting_and_all_its_limits(settings, change, message):
    with pytest.raises(AlongsideError, match=re.escape(message)):
        replace(settings, **change)


def test_numpy_values_become_plain_ones():
    robot = Robot("holonomic", np.float32(0.5), 1, footprint=np.array([1, 0.5]))
    assert (robot.radius, robot.footprint) == (0.5, (1.0, 0.5))
    assert {*map(type, (robot.radius, robot.max_speed, *robot.footprint))} == {float}
    settings = Settings(samples=np.int64(64), find_way=np.False_, face_travel=1)
    assert repr((settings.samples, settings.find_way, settings.face_travel)) == "(64, False, True)"
    assert pickle.loads(pickle.dumps(settings)) == settings
