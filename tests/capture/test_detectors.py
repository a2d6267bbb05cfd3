import numpy as np
import onnx
import pytest
from av import VideoFrame
from filming import CAMERA, box_at, picture_of
from onnx import helper, numpy_helper

from alongside.capture.tracking.detectors import load_detector
from alongside.capture.video import Frame, read_frames
from alongside.errors import AlongsideError


def frame_of(picture, time=0.0):
    return Frame(round(10 * time), time, VideoFrame.from_ndarray(picture))


def write_yolo(path, output, shape=(1, 3, 64, 64), **notes):
    """Its output is constant, but that the last number adds the input's mean red."""
    mask = np.zeros(np.shape(output), np.float32)
    mask.flat[-1] = 1
    constants = {"rows": np.float32(output), "mask": mask, "zero": np.array(0)}
    nodes = [
        helper.make_node("Gather", ["images", "zero"], ["red"], axis=1),
        helper.make_node("ReduceMean", ["red"], ["mean"], keepdims=0),
        helper.make_node("Mul", ["mean", "mask"], ["added"]),
        helper.make_node("Add", ["rows", "added"], ["output0"]),
    ]
    ends = (
        [helper.make_tensor_value_info(*one)] for one in [("images", 1, shape), ("output0", 1, mask.shape)]
    )
    graph = helper.make_graph(
        nodes, "yolo", *ends, [numpy_helper.from_array(v, k) for k, v in constants.items()]
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, notes)
    onnx.save(model, path)
    return str(path)


RED = frame_of(np.full((100, 200, 3), (255, 0, 0), np.uint8))  # at 64 × 32, between two bars of 16


@pytest.mark.parametrize("shape", [(1, 3, 64, 64), ("batch", 3, "height", "width")])
def test_yolo_boxes_come_back_through_the_letterbox(tmp_path, shape):
    anchors = [(16, 32, 16, 16, 0, 0.6), (48, 32, 8, 8, 0.9, 0.1), (16.5, 32, 16, 16, 0, 0)]
    notes = {"names": "{0: 'dog', 1: 'person'}", "imgsz": "[64, 64]"}
    path = write_yolo(tmp_path / "yolo.onnx", np.transpose(anchors)[None], shape, **notes)
    (box,) = load_detector(path, CAMERA)(RED)
    assert box == pytest.approx([26.5625, 25, 76.5625, 75, (1 + 114 / 255) / 2], abs=1e-4)


def test_yolo_with_its_own_suppression(tmp_path):
    path = write_yolo(tmp_path / "yolo.onnx", [[(8, 24, 24, 40, 0.8, 0), (40, 24, 56, 40, 0.9, 2), [0] * 6]])
    assert load_detector(path, CAMERA)(RED).tolist() == [pytest.approx([25, 25, 75, 75, 0.8])]


@pytest.mark.parametrize("has_nms", [True, False])
@pytest.mark.parametrize(("task", "more"), [("pose", 51), ("segment", 32)])
def test_keypoints_and_masks_are_passed_over(tmp_path, task, more, has_nms):
    rows = np.zeros((300, (6 if has_nms else 5) + more))
    rows[:, -more:] = np.random.default_rng(0).uniform(-3, 60, (300, more))
    rows[0, :5] = (8, 24, 24, 40, 0.8) if has_nms else (16, 32, 16, 16, 0.8)
    path = write_yolo(tmp_path / "m.onnx", [rows if has_nms else rows.T], task=task, names="{0: 'person'}")
    assert load_detector(path, CAMERA)(RED).tolist() == [pytest.approx([25, 25, 75, 75, 0.8])]


@pytest.mark.parametrize("notes", [{}, {"head": "RTDETRDecoder"}])
@pytest.mark.parametrize("classes", [2, 80, "top k"])
def test_rt_detr_has_shares_of_a_stretched_picture(tmp_path, classes, notes):
    rows = np.full((300, 6 if classes == "top k" else 4 + classes), 0.01)
    rows[:2, :4] = (0.25, 0.5, 0.25, 0.5), (0.75, 0.5, 0.1, 0.1)
    if classes == "top k":
        rows[:, 5], rows[:2, 4:], rows[-1, 5] = 0, ((0.8, 1), (0.9, 0)), -1  # the red adds 1 to the last
    else:
        rows[0, 5], rows[1, 4], rows[-1, -1] = 0.8, 0.9, -0.99
    path = write_yolo(tmp_path / "m.onnx", [rows], names="{0: 'dog', 1: 'person'}", **notes)
    assert load_detector(path, CAMERA)(RED).tolist() == [pytest.approx([25, 25, 75, 75, 0.8])]


def test_other_files_are_refused(tmp_path):
    (tmp_path / "bad.onnx").write_text("no model")
    for name, message in {
        str(tmp_path / "bad.onnx"): "no ONNX model",
        write_yolo(tmp_path / "cars.onnx", np.zeros((1, 6, 9)), names="{0: 'car', 1: 'bus'}"): "no class",
        write_yolo(tmp_path / "classes.onnx", np.zeros((1, 9))): "unlike a YOLO11",
        write_yolo(tmp_path / "v5.onnx", np.tile([30, 30, 9, 9, 0.5, 0.5], (1, 99, 1))): "unknown layout",
        write_yolo(tmp_path / "shares.onnx", np.full((1, 84, 8400), 0.3)): "unknown layout",
        "models/yolo11n.onnx": "is no file",
        "backgruond": "is no file",
    }.items():
        with pytest.raises(AlongsideError, match=message):
            load_detector(name, CAMERA)(RED)


def test_the_background_parts_a_pair_and_bears_a_cloud():
    detector, places = load_detector("background", CAMERA), [(0.6, 0), (1.05, 0.2)]
    detector.preview(frame_of(picture_of([]), time) for time in range(20))
    boxes = detector(frame_of((0.8 * picture_of(places)).astype(np.uint8)))
    assert boxes[np.argsort(boxes[:, 0]), :4] == pytest.approx(np.array(list(map(box_at, places))), abs=4)


@pytest.mark.models
def test_the_default_models_kind_runs_from_a_folder(tmp_path):
    import transformers

    backbone = transformers.RTDetrResNetConfig(depths=[1] * 4, hidden_sizes=[16] * 4, out_indices=[2, 3, 4])
    config = transformers.RTDetrV2Config(
        backbone_config=backbone,
        encoder_in_channels=[16] * 3,
        decoder_layers=2,
        num_queries=20,
        id2label={0: "person"},
    )
    transformers.set_seed(0)
    model = transformers.RTDetrV2ForObjectDetection(config)
    model.model.decoder.class_embed[-1].bias.data[:] = 9
    model.save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text('{"image_processor_type": "RTDetrImageProcessor"}')
    boxes = load_detector(str(tmp_path), CAMERA)(RED)
    assert boxes.shape[1] == 5
    assert boxes[:, 4].min() > 0.9


@pytest.mark.models
@pytest.mark.parametrize("name", ["facebook/detr-resnet-50", "google/owlvit-base-patch32"])
def test_a_hub_model_finds_the_people_of_pets(data, name):
    boxes = load_detector(name, CAMERA)(next(read_frames(data / "pets09_s2l1/vtest.avi")))
    feet = np.column_stack([boxes[:, [0, 2]].mean(axis=1), boxes[:, 3]])
    for foot in [(514.5, 233.2), (274.5, 307.7), (654.2, 323.1)]:
        assert np.linalg.norm(feet - foot, axis=1).min() < 12
    assert len(boxes) <= 6
