import numpy as np
import pytest
from scipy.special import logit
from street import Person

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.detection.onnx import OnnxDetector

PERSON = Person("dark", -1, 5)
CELLS = 40 * 40 + 20 * 20 + 10 * 10  # of a network of 320x320


def network_that_says(output, folder):
    onnx = pytest.importorskip("onnx")
    pytest.importorskip("onnxruntime")
    tensor, kind = onnx.numpy_helper.from_array(output[None].astype(np.float32)), onnx.TensorProto.FLOAT
    ends = [
        [onnx.helper.make_tensor_value_info(n, kind, s)] for n, s in (("in", (1, 3, 320, 320)), ("out", tensor.dims))
    ]
    graph = onnx.helper.make_graph([onnx.helper.make_node("Constant", [], ["out"], value=tensor)], "layout", *ends)
    onnx.save(
        onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 13)]), folder / "n.onnx"
    )
    return folder / "n.onnx"


def output_of(layout):
    """A person at (100, 60), 40 wide and 80 tall, beside a surer object of class 1."""
    rows = np.zeros(({"ultralytics_v5": 3 * CELLS, "ultralytics_end_to_end": 300}.get(layout, CELLS), 85))
    if layout == "ultralytics_end_to_end":
        rows[:2, :6] = (80, 20, 120, 100, 0.9, 0), (200, 20, 240, 100, 0.99, 1)
        return rows[:, :6]
    person = (0.5, 0.5, np.log(5), np.log(10)) if layout == "yolox" else (100, 60, 40, 80)
    rows[7 * 40 + 12, :7], rows[0, :7] = (*person, 1, 0.9, 0), (1 if layout == "yolox" else 300, 1, 1, 1, 1, 0, 0.99)
    return np.delete(rows, 4, axis=1).T if layout == "ultralytics" else rows


@pytest.mark.parametrize(
    "layout", ["yolox", "yolox_decoded", "ultralytics", "ultralytics_v5", "ultralytics_end_to_end"]
)
def test_each_export_layout_is_recognised_and_decoded(layout, tmp_path):
    detector = OnnxDetector(network_that_says(output_of(layout), tmp_path))
    boxes, scores = detector.detect(np.zeros((480, 640, 3), np.uint8), 10)
    assert detector.layout == layout and boxes == pytest.approx(np.array([[160, 40, 80, 160]]), abs=0.01)
    assert scores == pytest.approx([0.9])


def test_a_file_that_is_no_detector_is_refused(tmp_path):
    with pytest.raises(InputError, match="neither YOLOX"):
        OnnxDetector(network_that_says(np.zeros(1000), tmp_path))
    (tmp_path / "n.onnx").write_text("text")
    with pytest.raises(InputError, match="cannot run"):
        OnnxDetector(tmp_path / "n.onnx")


def test_yolox_nano_feeds_the_stages(shoot, data):
    pytest.importorskip("onnxruntime")
    scene = shoot({"detector": "onnx", "detector_model": data / "models/yolox_nano.onnx"})
    assert scene.row([scene.frame(PERSON) for _ in range(4)][-1].tracked, PERSON) is not None


def test_the_ism_feeds_the_stages(shoot):
    scene = shoot({"detector": "ism", "min_height_px": 130})
    assert scene.row([scene.frame(PERSON) for _ in range(3)][-1].validated, PERSON) is not None


@pytest.mark.parametrize("score", [0.1, 0.45, 0.55, 0.9])
@pytest.mark.parametrize(
    "box", [(200, 0, 220, 400), (200, 150, 260, 330), (100, 350, 400, 100), (300, 150, 70, 200)], ids=str
)
def test_a_score_from_0_to_1_is_believed_where_the_second_look_sees_nobody(shoot, box, score):
    scene = shoot({"detector": "external"}, static=True)
    scored = [scene.show(scene.street.picture(), np.array([[*box, score]])) for _ in range(15)][-1].scored
    assert scored.is_accepted[0] == (score > 0.5)
    assert score < 0.5 or scored.probability == pytest.approx([score])


def test_no_edge_overrules_a_believed_detector(shoot):
    scene, small = shoot({"detector": "external"}), Person("dark", 0, 19)
    scored = scene.show(scene.street.picture([small]), np.array([[*scene.street.box(small), 0.55]])).scored
    assert scored.evidence["size"] < 0 and scored.is_accepted


SCALES = {"0 to 100": lambda s: 100 * s, "logits": logit, "negative": lambda s: np.log(s) - 40}


def test_other_scales_count_by_rank_and_that_is_said(shoot):
    pictures, found = [shoot().street.picture([PERSON]) for _ in range(8)], []
    for rescale in SCALES.values():
        scene = shoot({"detector": "external"})
        rows = np.array([[*scene.street.box(PERSON), 0.9], [400, 0, 200, 300, 0.8], [500, 330, 50, 120, 0.2]])
        rows = np.vstack([rows, [[30, 330, 90, 60, 0.1]]])
        rows[:, 4] = rescale(rows[:, 4])
        found.append([scene.show(picture, rows) for picture in pictures][-1].scored.probability)
        assert "by their rank" in scene.pipeline.detector.notes[0]
    assert (found[0] > 0.5).tolist() == [True, True, False, False] and np.ptp(found, axis=0).max() < 1e-9


@pytest.mark.parametrize("scale", SCALES)
def test_on_any_scale_somebody_alone_is_believed_while_their_score_falls(shoot, scale):
    scene = shoot({"detector": "external"})
    for score in np.linspace(0.95, 0.75, 20):
        assert len(scene.show(scene.street.picture(), np.array([[200, 0, 220, 400, SCALES[scale](score)]])).validated)


def test_a_gpu_is_asked_for_first_and_the_provider_that_was_taken_is_named(tmp_path, monkeypatch):
    onnxruntime, asked = pytest.importorskip("onnxruntime"), []
    offered = ["AzureExecutionProvider", "CPUExecutionProvider", "CUDAExecutionProvider"]
    real_session = onnxruntime.InferenceSession

    def session_whose_gpu_fails(path, options, providers):
        asked.extend(providers)
        return real_session(path, options, providers=providers[-1:])

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: offered)
    monkeypatch.setattr(onnxruntime, "InferenceSession", session_whose_gpu_fails)
    detector = OnnxDetector(network_that_says(output_of("yolox"), tmp_path))
    assert asked == ["CUDAExecutionProvider", "CPUExecutionProvider"] and "CPUExecutionProvider" in detector.notes[0]


def test_outside_boxes_that_are_no_boxes_are_left_out_and_too_many_are_refused(shoot):
    scene = shoot({"detector": "external"})
    rows = np.array(
        [[np.nan, 0, 9, 9, 1], [0, 0, 0, 90, 1], [5e3, 0, 40, 90, 1], [0, 0, 1e30, 9, 1], [9, 9, 40, 90, np.inf]]
    )
    assert not len(scene.show(scene.street.picture(), rows).scored)
    with pytest.raises(InputError, match="limit of 10000"):
        scene.show(scene.street.picture(), np.ones((10_001, 5)))
