import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pooch
import pytest

from alongside.errors import AlongsideError
from alongside.formats import download, read_scenes
from alongside.formats.download import DATASETS, RemoteFile, get_dataset

WALKS = {f"walk{n}.txt": f"0\t1\t0.5\t{n}.5\n10\t1\t0.9\t{n}.5\n".encode() for n in range(6)}


@pytest.fixture
def server(monkeypatch):
    """Serves `pages` on loopback, breaks off those in `cut`, and lists what was `asked`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(pages={}, cut=set(), asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(path := self.path[1:])
            if path not in state.pages:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(state.pages[path])))
            self.end_headers()
            self.wfile.write(state.pages[path][: 5 if path in state.cut else None])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        state.address, state.running = f"http://127.0.0.1:{running.server_port}", running
        yield state
        running.shutdown()


@pytest.fixture
def get(server, monkeypatch, tmp_path):
    """Fetches a made-up data set into the cache."""
    files = [
        RemoteFile(name, f"repo/{name}", len(text), hashlib.sha256(text).hexdigest())
        for name, text in WALKS.items()
    ]
    monkeypatch.setattr(download, "published_files", lambda: {"eth-ucy": files})
    monkeypatch.setenv("ALONGSIDE_DATA", str(tmp_path))
    server.pages = {f"repo/{name}": text for name, text in WALKS.items()}
    return lambda **options: get_dataset("eth-ucy", mirror=server.address + "/", **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in (folder / "eth-ucy").iterdir()}


def test_files_are_fetched_once(get, server, tmp_path):
    progress = []
    assert get(on_progress=lambda *both: progress.append(both)) == get() == tmp_path / "eth-ucy"
    assert contents(tmp_path) == WALKS
    assert len(server.asked) == len(progress) == 6
    assert progress[-1] == (sum(map(len, WALKS.values())),) * 2
    assert len(read_scenes(get())) == 6


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda server: server.cut.add("repo/walk5.txt"), "broke off"),
        (lambda server: server.pages.pop("repo/walk5.txt"), "answered 404"),
        (lambda server: server.pages.update({"repo/walk5.txt": b"Log in"}), "wrong SHA-256"),
        (lambda server: server.pages.update({"repo/walk5.txt": WALKS["walk5.txt"] + b"0"}), "wrong SHA-256"),
    ],
)
def test_a_failure_leaves_whole_files_and_resumes(get, server, tmp_path, spoil, message):
    pages = dict(server.pages)
    spoil(server)
    with pytest.raises(AlongsideError, match=rf"walk5\.txt.*{message}"):
        get()
    assert contents(tmp_path) == {name: text for name, text in WALKS.items() if name != "walk5.txt"}
    server.pages, server.cut, server.asked = pages, set(), []
    get()
    assert (server.asked, contents(tmp_path)) == (["repo/walk5.txt"], WALKS)


def test_a_transfer_stops_once_it_is_past_the_published_size(get, server, monkeypatch):
    sizes, file_hash = [], pooch.file_hash
    monkeypatch.setattr(pooch, "file_hash", lambda path: sizes.append(path.stat().st_size) or file_hash(path))
    server.pages["repo/walk5.txt"] = bytes(10**6)
    with pytest.raises(AlongsideError, match="wrong SHA-256"):
        get()
    assert max(sizes) == 2**16


def test_an_interruption_leaves_only_whole_files(get, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        get(on_progress=interrupt)
    assert set() < contents(tmp_path).items() <= WALKS.items()


def test_a_changed_file_is_replaced_only_by_force(get, tmp_path):
    (get() / "walk2.txt").write_bytes(b"mine")
    with pytest.raises(AlongsideError, match=r"walk2\.txt differs.*--force"):
        get()
    assert contents(tmp_path)["walk2.txt"] == b"mine"
    get(force=True)
    assert contents(tmp_path) == WALKS


def test_offline_only_the_cache_works(get, server):
    folder = get()
    server.running.shutdown()
    server.running.server_close()
    assert get() == folder
    (folder / "walk0.txt").unlink()
    with pytest.raises(AlongsideError, match=r"cannot be reached.*Check the network"):
        get()


def test_an_unknown_name_is_refused(server, tmp_path):
    with pytest.raises(AlongsideError, match="eth-ucy, eth-original, navwareset"):
        get_dataset("eth", tmp_path, mirror=server.address)


@pytest.mark.parametrize(("name", "scenes"), [("eth-ucy", 8), ("eth-original", 2), ("navwareset", 542)])
def test_the_real_files_match_their_hashes_and_read(data, server, tmp_path, name, scenes):
    source, files = data / name.replace("-", "_"), DATASETS[name].files
    present = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    assert {file.path for file in files} == present - {"SOURCE.txt"}
    server.pages = {file.origin: (source / file.path).read_bytes() for file in files}
    assert DATASETS[name].size == sum(map(len, server.pages.values()))
    assert len(read_scenes(get_dataset(name, tmp_path, mirror=server.address))) >= scenes
