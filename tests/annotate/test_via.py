import json
import shutil

import pytest
from damage import check_damaged

from alongside import AlongsideError
from alongside.annotate import Project, export_labels, import_via
from alongside.annotate.store.listing import all_labels
from alongside.intent.events import read_events
from alongside.intent.tasks import JOINT_ATTENTION

VIA = {
    "attribute": {
        "1": {"aname": "Object", "type": 1},
        "2": {"aname": "cue_types", "type": 2, "options": {"0": "Gaze", "1": "gesture", "2": "smell"}},
    },
    "file": {"1": {"fname": "helper_trimmed_sync.mp4", "src": "D:\\kitchen\\mp4s\\helper_trimmed_sync.mp4"}},
    "view": {"1": {"fid_list": [1]}},
    "metadata": {
        "box": {"vid": "1", "z": [1.51], "xy": [2, 32, 24, 64, 48], "av": {"1": "Knife"}},
        "segment": {"vid": "1", "z": [1.0, 2.0], "xy": [], "av": {"2": "0,1,2"}},
        "circle": {"vid": "1", "z": [1.6], "xy": [3, 5, 5, 2], "av": {}},
        "late": {"vid": "1", "z": [70, 80], "xy": [], "av": {}},
    },
}


def test_a_segment_and_its_box_become_one_event_that_is_nobodys(project, join, tmp_path):
    (tmp_path / "old.json").write_text(json.dumps(VIA))
    result = import_via(project, tmp_path / "old.json")
    assert (result[:4], len(result.notes)) == (("joint-attention", ["kitchen"], 1, 0), 3)
    (tmp_path / "old.json").write_text(json.dumps(VIA).replace("Knife", "Fork"))
    again = import_via(project, tmp_path / "old.json")
    assert (again[2:4], "differ from an earlier import" in again.notes[-1]) == ((0, 1), True)
    (label,) = all_labels(project.database)
    assert {name: value for name, value in label["value"].items() if value} == {
        "frame": 45,
        "time": 1.5,
        "start": 1.0,
        "end": 2.0,
        "noun": "knife",
        "cues": ["gaze", "gestural"],
        "boxes": [[880, 176, 352, 352]],  # the middle of the right view
        "note": "cue_types: smell\nShape [3.0, 5.0, 5.0, 2.0] at 1.600 s",
    }
    assert join("ada").read("list", status="submitted")["count"] == 0
    rex = join("rex", "reviewer")
    edited = rex.edit(label, label["value"] | {"noun": "pan"}).json()
    assert (edited["owner"], edited["source"]) == (None, "VIA: old.json")
    history = rex.read(f"labels/{label['id']}")["history"]
    assert [(one["author"], one["action"]) for one in history] == [
        ("VIA: old.json", "import"),
        ("rex", "edit"),
    ]


def write_via(path, videos, *entries):
    """An entry is its key, the video's place in `videos`, its times, a box and an object."""
    files = {str(n): {"fname": name, "src": f"/lab/kitchen/{name}"} for n, name in enumerate(videos)}
    metadata = {
        key: {"vid": str(n), "z": z, "xy": [2, *box] if box else [], "av": {"1": noun}}
        for key, n, z, box, noun in entries
    }
    views = {n: {"fid_list": [n]} for n in files}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(VIA | {"file": files, "view": views, "metadata": metadata}))
    return path


def events_in(project):
    values = sorted((label["value"] for label in all_labels(project.database)), key=lambda one: one["noun"])
    return [(value["noun"], value["frame"], value["boxes"]) for value in values]


def test_the_two_videos_of_a_recording_give_one_event_with_a_box_in_each_view(folder, tmp_path):
    path = write_via(
        tmp_path / "two.json",
        ["leader_trimmed_sync.mp4", "helper_trimmed_sync.mp4"],
        ("a", 0, [1.0, 2.0], None, "bowl"),
        ("b", 0, [1.5], [16, 16, 32, 32], ""),
        ("c", 1, [1.1, 2.1], None, "Bowl"),
        ("d", 1, [1.7], [0, 0, 32, 24], ""),
        ("e", 1, [1.0, 2.3], None, "cup"),
    )
    with Project(folder) as project:
        import_via(project, path)
        assert events_in(project) == [
            ("bowl", 45, [[176, 176, 352, 352], [704, 0, 176, 176]]),
            ("cup", 30, []),
        ]


@pytest.mark.parametrize(
    ("task", "time", "frame", "box"),
    [
        ("joint-attention", 29 / 30, 30, [704, 0, 176, 176]),
        ("joint-attention", 61 / 30, 60, [704, 0, 176, 176]),
        ("anticipation", 29 / 30, 30, [0, 0, 352, 352]),
        ("anticipation", 31 / 30, 30, [0, 0, 352, 352]),
    ],
)
def test_a_box_just_off_its_segment_in_a_renamed_video_is_kept_and_scaled(folder, task, time, frame, box):
    entries = ("a", 0, [1.0, 2.0], None, "bowl"), ("b", 0, [time], [0, 0, 32, 24], "")
    path = write_via(folder.parent / "via.json", ["cam2.mp4"], *entries)
    with Project(folder) as project:
        if task == "joint-attention":
            with pytest.raises(AlongsideError, match="Give --video"):
                import_via(project, path, task=task, recording="kitchen")
        video = "helper" if task == "joint-attention" else None
        import_via(project, path, task=task, recording="kitchen", video=video)
        assert events_in(project) == [("bowl", frame, [box])]


def test_sources_are_told_apart_by_their_entries_and_not_their_names(folder, database, tmp_path):
    def load(name, source=None, **nouns):
        entries = [(key, 0, [ord(key) % 3, ord(key) % 3 + 0.5], None, noun) for key, noun in nouns.items()]
        result = import_via(project, write_via(tmp_path / name, ["helper.mp4"], *entries), source=source)
        return result.source.removeprefix("VIA: "), result.imported

    with Project(folder, database) as project:
        assert load("ada/via.json", a="pan") == ("via.json", 1)
        assert load("copy.json", a="pan") == ("via.json", 0)
        assert load("later.json", a="pan", b="cup") == ("via.json", 1)
        assert load("bob/via.json", a="pot") == ("via.json (2)", 1)
        assert load("ada/via.json", c="pan") == ("via.json (3)", 1)  # somebody else's, saved over it
        with pytest.raises(AlongsideError, match="--source"):
            load("cy.json", a="pan", b="jar")
        assert load("cy.json", "cy", a="pan", b="jar") == ("cy", 2)
        assert ["VIA: cy", "VIA: via.json"] in [pair["people"] for pair in project.agreement()]


def test_a_real_project_without_its_video(data, tmp_path):
    with Project(tmp_path) as project:
        assert import_via(project, data / "via3_project/01NVb_003_072_T2_4CV.json").imported == 3
        out = export_labels(project).folder
    first, *_ = read_events(out / "annotations" / JOINT_ATTENTION.file_name, JOINT_ATTENTION)
    assert (first.frame, first.label.start_time, first.label.end_time) == (10621, 354.04942, 359.17442)
    assert first.label.description == "TEMPORAL-SEGMENTS: 4CV_NP"


def test_other_files_are_refused_and_damaged_ones_never_crash(folder):
    path, text = folder / "via.json", json.dumps(VIA)
    shutil.copytree(folder / "recordings/kitchen", folder / "recordings/other")
    with Project(folder) as project:
        for content, remedy in (
            ('{"_via_settings": {}}', "VIA 2"),
            (text.replace("kitchen", "x"), "--recording"),
        ):
            path.write_text(content)
            with pytest.raises(AlongsideError, match=remedy):
                import_via(project, path)
        path.write_text(text)
        with pytest.raises(AlongsideError, match="of kitchen, not other"):
            import_via(project, path, recording="other")
        assert not project.has_labels()
        check_damaged(path, lambda: import_via(project, path), examples=30)
