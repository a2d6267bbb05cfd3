"""A scene's stored form: one Parquet file of the tracks, with everything else in its key-value metadata."""

import base64
import io
from pathlib import Path

import polars as pl
import shapely
from pydantic import BaseModel, ConfigDict
from typing_extensions import Self

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.parquet import damaged, read_metadata, read_parquet, write_parquet
from alongside.files.versioned import Versioned
from alongside.world.meta import Meta
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

KEY = "alongside.scene"
VERSION = 1


class _Workspace(BaseModel):
    boundary: str | None  # hexadecimal WKB, which keeps every bit
    obstacles: list[str]

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        boundary = None if workspace.boundary is None else workspace.boundary.wkb_hex
        return cls(boundary=boundary, obstacles=[obstacle.wkb_hex for obstacle in workspace.obstacles])

    def restore(self) -> Workspace:
        return Workspace(shapely.from_wkb(self.boundary), map(shapely.from_wkb, self.obstacles))


class _Header(Versioned):
    model_config = ConfigDict(ser_json_inf_nan="constants")  # else a step's infinite limit becomes null

    start_ns: int
    meta: Meta
    agents: str  # a Parquet file in base64, so that columns of any type come back as they were
    workspace: _Workspace | None


def write_scene(scene: Scene, path: PathLike, *, force: bool = False) -> None:
    """Store all of a scene in one Parquet file, which `read_scene` opens."""
    for column, kind in (*scene.tracks.schema.items(), *scene.agents.schema.items()):
        if kind == pl.Object:
            raise AlongsideError(f"The column {column} holds Python objects. Convert or drop it to store it.")
    agents = io.BytesIO()
    scene.agents.write_parquet(agents)
    header = _Header(
        version=VERSION,
        start_ns=scene.start_ns,
        meta=scene.meta,
        agents=base64.b64encode(agents.getvalue()).decode(),
        workspace=_Workspace.of(scene.workspace) if scene.workspace else None,
    )
    with new_file(path, force=force) as scratch:
        write_parquet(scene.tracks, scratch, {KEY: header.model_dump_json()})


def read_stored_scene(path: Path) -> Scene:
    text = read_metadata(path).get(KEY)
    if text is None:
        raise AlongsideError(f"{path} is a Parquet file, but not a stored scene. Read it as a table.")
    header = _Header.parse(text, path, VERSION)
    tracks = read_parquet(path)
    try:
        agents = pl.read_parquet(base64.b64decode(header.agents))
        workspace = header.workspace.restore() if header.workspace else None
        return Scene(tracks, agents, start_ns=header.start_ns, meta=header.meta, workspace=workspace)
    except (
        ValueError,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
        shapely.errors.ShapelyError,
    ) as error:
        raise damaged(path, error) from error
