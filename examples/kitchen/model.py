"""A model of your own for `alongside intent run`."""

import json

import numpy as np

from alongside import intent


class RedCup:
    """Takes whatever is red for the cup at which both look."""

    card = intent.Card(name="red-cup")

    def reply(self, moment):
        pixels = moment.stills[-1].pixels
        rows, columns = np.nonzero((pixels[..., 0] > 150) & (pixels[..., 1] < 100))
        answer = {"cues": ["gaze"], "category": "cup"}
        for name, view in (("left_box", columns < 704), ("right_box", columns >= 704)):
            x, y = columns[view], rows[view]
            answer[name] = [int(corner) for corner in (x.min(), y.min(), x.max() + 1, y.max() + 1)]
        return intent.Reply(json.dumps(answer))
