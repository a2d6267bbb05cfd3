"""Fetching public data sets from their authors' repositories, each file checked by its hash."""

import io
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file

HOST = "https://raw.githubusercontent.com"
PARALLEL = 4  # downloads
TIMEOUT = 30  # s without a byte


class RemoteFile(NamedTuple):
    path: str  # within the data set's folder
    origin: str  # owner/repository/commit/path on the host
    size: int  # bytes
    sha256: str


class PublicDataset(NamedTuple):
    name: str
    description: str
    terms: str
    credit: str

    @property
    def files(self) -> tuple[RemoteFile, ...]:
        return tuple(published_files()[self.name])

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(file.size for file in self.files)


DATASETS = {
    dataset.name: dataset
    for dataset in (
        PublicDataset(
            "eth-ucy",
            "The eight ETH and UCY recordings of the prediction benchmark, from Trajectron++",
            "UCY is free to use with credit, and ETH states no licence. The hosting repository is MIT.",
            "Pellegrini, Ess, Schindler and Van Gool (ICCV 2009); Lerner, Chrysanthou and Lischinski (2007); "
            "converted by Gupta et al. (Social GAN, 2018)",
        ),
        PublicDataset(
            "eth-original",
            "ETH's two sequences as released, with groups, destinations and walls, from OpenTraj",
            "No licence is stated for the data. The hosting repository is MIT.",
            "Pellegrini, Ess, Schindler and Van Gool (ICCV 2009); "
            "walls by Amirian et al. (OpenTraj, ACCV 2020)",
        ),
        PublicDataset(
            "navwareset",
            "541 encounters of people with an HSR or a Jackal, the authors' metrics, and all of scene 13",
            "The two source repositories have no licence file. Their sister, NavWareSet-SFM, is MIT and asks "
            "for a citation.",
            "Brayan, Deng, Alves Neto, Okunevich, Krajnik, Bremond and Yan (NavWareSet, IJRR 2025)",
        ),
    )
}


def get_dataset(
    name: str,
    folder: PathLike | None = None,
    *,
    mirror: str | None = None,
    force: bool = False,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Path:
    """Fetch the files that `folder` lacks, and return it. By default it is `name` in the cache.

    `mirror` is an address with the same paths as `HOST`. `force` restores files that were changed.
    `on_progress` is told the bytes done and the bytes to fetch, after each file.
    """
    import pooch

    check_choice("The data set", name, DATASETS)
    if mirror is not None and not mirror.startswith(("http://", "https://")):
        raise AlongsideError(
            f"The mirror must be an address that starts with https:// or http://, not {mirror!r}."
        )
    if folder is None:
        folder = Path(os.environ.get("ALONGSIDE_DATA") or pooch.os_cache("alongside")) / name
    root = Path(folder).expanduser()
    wanted = [file for file in DATASETS[name].files if _is_wanted(root / file.path, file, force)]
    done, total = 0, sum(file.size for file in wanted)
    pool = ThreadPoolExecutor(PARALLEL)
    try:
        for job in as_completed([pool.submit(_fetch, file, root, mirror or HOST, force) for file in wanted]):
            done += job.result()
            on_progress(done, total)
    finally:
        pool.shutdown(cancel_futures=True)
    return root


def _is_wanted(path: Path, file: RemoteFile, force: bool) -> bool:
    import pooch

    try:
        if not path.is_file():
            return True
        is_changed: bool = pooch.file_hash(path) != file.sha256
    except OSError as error:
        raise AlongsideError(f"{path} cannot be read: {error.strerror}. Choose another folder.") from error
    if is_changed and not force:
        raise AlongsideError(
            f"{path} differs from the published file. Move it away, or replace it with --force (force=True)."
        )
    return is_changed


class _Bounded(io.BufferedWriter):
    """Stops a transfer that has gone past the published size, as an endless or compressed response would."""

    def __init__(self, path: Path, size: int) -> None:
        super().__init__(io.FileIO(path, "w"))
        self._size = size

    def write(self, chunk: Any) -> int:
        count = super().write(chunk)
        if self.tell() > self._size:
            raise OverflowError
        return count


def _fetch(file: RemoteFile, root: Path, host: str, force: bool) -> int:
    import pooch

    address = f"{host.rstrip('/')}/{quote(file.origin)}"
    again = "Run this again to fetch the files still missing, or give --mirror (mirror=)."
    with new_file(root / file.path, force=force) as scratch:
        try:
            with _Bounded(scratch, file.size) as target:
                pooch.HTTPDownloader(timeout=TIMEOUT, chunk_size=1 << 16)(address, target, None)
        except OverflowError:
            pass  # and its hash is wrong
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None):  # of the disk, not of the network
                raise
            if (answer := getattr(error, "response", None)) is not None:
                answer.close()  # Pooch leaves it open
                raise AlongsideError(
                    f"{address} answered {answer.status_code} {answer.reason}. {again}"
                ) from error
            raise AlongsideError(
                f"{address} cannot be reached, or the transfer broke off. Check the network. {again}"
            ) from error
        if pooch.file_hash(scratch) != file.sha256:
            raise AlongsideError(
                f"{address} sent a file with the wrong SHA-256, which was discarded. "
                f"A proxy or a log-in page may be in the way. {again}"
            )
    return file.size


@cache
def published_files() -> dict[str, list[RemoteFile]]:
    """A line "@ data set, folder, origin" heads the lines "hash, size, name" of that folder's files."""
    listing: dict[str, list[RemoteFile]] = {name: [] for name in DATASETS}
    for group in files(__package__).joinpath("download_hashes.txt").read_text("utf-8").split("@ ")[1:]:
        (dataset, folder, origin), *rows = map(str.split, group.splitlines())
        listing[dataset] += [
            RemoteFile(f"{folder}/{name}".removeprefix("./"), f"{origin}/{name}", int(size), digest)
            for digest, size, name in rows
        ]
    return listing
