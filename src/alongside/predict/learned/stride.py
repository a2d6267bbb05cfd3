"""`stride`: our own predictor. It is a network, a rule for walls, and a memory of the site."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.model_file import Arrays, Card, write_model
from alongside.predict.corners import round_corners
from alongside.predict.forecast import STEP, Forecast
from alongside.predict.history import History, check_history
from alongside.predict.learned.layers import Array
from alongside.predict.learned.stride_inputs import input_features
from alongside.predict.learned.stride_kernel import forward, packed
from alongside.predict.learned.stride_network import network
from alongside.predict.learned.trained import Cholesky, NetworkOutput, NetworkPredictor
from alongside.predict.learned.views import Neighbourhood, Views, views_of
from alongside.predict.site import stored
from alongside.predict.site.recent_tracks import WINDOW, RecentTracks
from alongside.world.workspace import NO_EDGES

if TYPE_CHECKING:
    from alongside.world.scene import Scene

# The factor on the Gaussians' trained width, since errors are larger at a new site. It is the largest that
# kept the 90% regions' coverage of the validation sites under 95%.
WIDENING = 2.0
CHECKED = 8  # people whose forecast is checked in hindsight at one tick, at most


class Stride(NetworkPredictor):
    neighbourhood = Neighbourhood(neighbours=16, range=8.0)
    batch = 128

    def __init__(self, card: Card, weights: Arrays) -> None:
        site = {name: array for name, array in weights.items() if name.startswith(stored.PREFIX)}
        self._as_loaded = card, site
        self._packed: Array = None
        self.memory, self._recent = stored.from_arrays({}), RecentTracks()
        super().__init__(card, {name: array for name, array in weights.items() if name not in site})
        for tick in range(WINDOW):  # loads the memory's kernels now, and not with the robot under way
            self.watch(tick * STEP, {0: (0.0, 0.0)})
        self.predict(History(np.zeros((1, 2, 2))))
        self.forget()

    def run_network(self, views: Views) -> NetworkOutput:
        if self._packed is None:
            network(self._layers, views)  # checks the weights
            self._packed = packed(self._layers.weights)
        paths, weights, factors = forward(self._packed, views.tracks, *input_features(*views), WIDENING)
        return NetworkOutput(paths, weights, Cholesky(*factors))

    def predict(self, history: History) -> Forecast:
        """Predict with the network, the walls and the site memory. This changes nothing in the memory."""
        check_history(history)
        views, now = views_of(history, self.neighbourhood)
        forecast, workspace = self._forecast(views, now), history.workspace
        if forecast.covariances is None:  # nobody has been seen
            return forecast
        edges = NO_EDGES if workspace is None else workspace.edges
        round_corners(forecast.positions, forecast.covariances, now, edges)
        if self.memory.walks.count:
            self.memory.improve(forecast, views, self._recent.standing())
        return forecast.held_within(workspace)

    def watch(self, time: float, people: Mapping[Any, ArrayLike], *, robot: ArrayLike | None = None) -> None:
        """Learn how people move here, from their ids and positions (x, y) in the map's frame at `time`.

        Call it at any rate from 1 Hz up. Give the `robot`'s position if your histories hold its track.
        """
        recent, walks, before = self._recent, self.memory.walks, self._recent.tick
        if windows := recent.add(time, people, robot):
            if recent.tick > before:
                walks.tick += recent.tick - before
                self._check_in_hindsight()
            walks.add(*windows)

    def watch_scene(self, scene: "Scene") -> None:
        """Watch a recording from its start to its end."""
        from alongside.predict.provenance import sketch  # only now, to keep a robot's start-up short
        from alongside.predict.watching import watch_frame
        from alongside.predict.windows import frames
        from alongside.world.scene import Scene

        if not isinstance(scene, Scene):
            raise AlongsideError(f"watch_scene needs a Scene, as read_scene gives, not {scene!r:.80}.")
        self._recent = RecentTracks()
        for time, window in frames(scene):
            watch_frame(self, time, window.history)
        self._recent, seen = RecentTracks(), (*self.card.seen_earlier, sketch({"": scene}))
        self.card = self.card.model_copy(update={"seen_earlier": seen})

    def forget(self) -> None:
        """Forget all that it has watched since it was loaded."""
        self.card, site = self._as_loaded
        self.memory, self._recent = stored.from_arrays(site), RecentTracks()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the network and its site memory as one model file, which `load_predictor` reads."""
        write_model(path, self.card, {**self._layers.weights, **stored.as_arrays(self.memory)}, force=force)

    def _check_in_hindsight(self) -> None:
        history, (points, stays) = self._recent.in_hindsight()
        whole = np.flatnonzero(np.isfinite(points).all(axis=1))
        if len(whole):
            wanted = np.zeros(len(points), bool)
            wanted[whole[(CHECKED * self.memory.walks.tick + np.arange(CHECKED)) % len(whole)]] = True
            views, now = views_of(history, self.neighbourhood, wanted)
            self.memory.learn(self._forecast(views, now[wanted]), points[wanted], stays[wanted])
