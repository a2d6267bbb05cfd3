"""A ROS map as a workspace."""

from alongside.files.atomic import PathLike
from alongside.world.workspace import Workspace


def read_map(path: PathLike) -> Workspace:
    raise NotImplementedError
