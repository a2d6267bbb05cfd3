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
    assert join("ada").read("queue", status="submitted")["count"] == 0
    rex = join("rex", "reviewer")
    edited = rex.edit(label, label["value"] | {"noun": "pan"}).json()
    assert (edited["owner"], edited["source"]) == (None, "VIA: old.json")
    history = rex.read(f"labels/{label['id']}")["history"]
    assert [(one["author"], one["action"]) for one in history] == [
        ("VIA: old.json", "import"),
        ("rex", "edit"),
    ]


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
