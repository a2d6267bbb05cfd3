"""A folder of scenes and recordings, with the database of its labels."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from typing_extensions import Self

from alongside.annotate.agreement import Agreement
from alongside.annotate.errors import AbsentError
from alongside.annotate.media import Media
from alongside.annotate.review_queue import ReviewQueue
from alongside.annotate.store import labels, listing
from alongside.annotate.store.database import Row
from alongside.annotate.store.links import Person, last_known, list_links, new_link, revoke
from alongside.annotate.store.location import open_database
from alongside.annotate.values import RESPONSE
from alongside.annotate.vocabulary import Nouns, read_nouns
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike

if TYPE_CHECKING:
    from alongside.annotate.tracks import Tracks

HOST, PORT = "127.0.0.1", 8765


class Project:
    """`database` is a URL of PostgreSQL. Without it, the labels are in the folder's labels.sqlite."""

    def __init__(self, folder: PathLike, database: str | None = None) -> None:
        self.folder = Path(folder).absolute()
        if not self.folder.is_dir():
            raise AlongsideError(f"{folder} is no folder. Give one that holds scenes or recordings/.")
        try:
            self.database = open_database(self.folder, database)
        except OSError as error:
            raise AlongsideError(f"{folder} cannot be written to: {error.strerror}. Allow that.") from error
        self._agreement, self.review_queue = Agreement(self.database), ReviewQueue(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @cached_property
    def tracks(self) -> "Tracks":
        from alongside.annotate.tracks import Tracks  # with its kernels, for which a link need not wait

        return Tracks(self.folder)

    @cached_property
    def media(self) -> Media:
        return Media(self.folder)

    @cached_property
    def nouns(self) -> Nouns:
        return read_nouns(self.folder)

    @property
    def problems(self) -> list[str]:
        """Why a scene or recording cannot be labelled."""
        return self.tracks.problems + self.media.problems

    @property
    def address(self) -> str:
        """Where it was last served."""
        return self.database.setting("address") or f"http://{HOST}:{PORT}/"

    @address.setter
    def address(self, address: str) -> None:
        self.database.set("address", address)

    def link(self, name: str, role: str | None = None, *, hide_suggestions: bool | None = None) -> str:
        """What is not given is as in the person's last link, or else a labeller's with suggestions."""
        last = last_known(self.database, name)
        hides = last.hide_suggestions if hide_suggestions is None else hide_suggestions
        secret = new_link(self.database, Person(name, last.role if role is None else role, hides))
        return f"{self.address}#key={secret}"  # a browser puts the fragment in no request and no referrer

    def links(self) -> list[Row]:
        return list_links(self.database)

    def revoke(self, name: str) -> None:
        revoke(self.database, name)

    def has_labels(self) -> bool:
        return listing.has_labels(self.database)

    def agreement(self) -> list[Row]:
        return self._agreement.pairs()

    def check_not_empty(self) -> None:
        if not (self.media.recordings or self.has_labels() or self.tracks.in_order):
            advice = "Put scenes with a robot in it, or recordings/ in CoMind's layout."
            raise AlongsideError(" ".join([f"{self.folder} has nothing to label.", advice, *self.problems]))

    def check_place(self, edit: labels.Edit) -> None:
        """A new label must be of something that the project has."""
        if edit.base is None and edit.kind == RESPONSE:
            self.tracks.track(edit.item, edit.agent)
        elif edit.base is None and (edit.agent or edit.item not in self.media.recordings):
            raise AbsentError(f"The project has no recording {edit.item}.")
