"""Networks that say the same of any picture, in each export's layout; and YOLOX-nano behind other scalings."""

import numpy as np
import pytest
from street import Person

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.detection.onnx import OnnxDetector
from pedbayes_ros.detection.onnx_files import IMAGENET_MEAN, IMAGENET_SIGMA
from pedbayes_ros.detection.onnx_layouts import BYTES, IMAGENET, UNIT

onnx, onnxruntime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
SIDE = 320
# In the network's pixels. The person is where the trial's is, and a surer object of another class is elsewhere.
CENTRES = np.array([[212, 164, 128, 144], [40, 40, 40, 40.0]])
CORNERS = np.hstack([CENTRES[:, :2] - CENTRES[:, 2:] / 2, CENTRES[:, :2] + CENTRES[:, 2:] / 2])
SCORES, CLASSES = np.array([0.9, 0.99]), np.array([[0.9, 0], [0, 0.99]])


def anchors(*strides):
    return sum((SIDE // stride) ** 2 for stride in strides)


def padded(rows, count, width=None, value=0.0):
    return np.pad(rows, ((0, count - len(rows)), (0, (width or rows.shape[1]) - rows.shape[1])), constant_values=value)


def on_the_grid(*strides):
    table, row = np.zeros((anchors(*strides), 85)), 20 * 40 + 26
    table[row, :7], table[0, :7] = (0.5, 0.5, np.log(16), np.log(18), 1, 0.9, 0), (1, 1, 1, 1, 1, 0, 0.99)
    return table


WITH_OBJECTNESS, BY_CLASS = np.column_stack([CENTRES, [1, 1], CLASSES]), np.hstack([CENTRES, CLASSES])
SURVIVORS = np.column_stack([CORNERS, SCORES, [0, 1]])
DETR = (
    padded(np.log([[1e-9, 0.9, 1e-9, 0.1], [1e-9, 1e-9, 0.99, 0.01]]), 100)
    + np.eye(100, 4)[3] * (np.arange(100) > 1)[:, None] * 9
)
EXPORTS = {
    "YOLOX": [on_the_grid(8, 16, 32)],
    "YOLOX P6": [on_the_grid(8, 16, 32, 64)],
    "decoded YOLOX": [padded(WITH_OBJECTNESS, anchors(8, 16, 32), 85)],
    "YOLOv5": [padded(WITH_OBJECTNESS, 3 * anchors(8, 16, 32), 85)],
    "YOLOv8": [padded(BY_CLASS, anchors(8, 16, 32), 84).T],
    "P2": [padded(BY_CLASS, anchors(4, 8, 16, 32), 84).T],
    "P6": [padded(BY_CLASS, anchors(8, 16, 32, 64), 84).T],
    "pose": [padded(BY_CLASS[:1, :5], anchors(8, 16, 32), 56).T],
    "segmentation": [padded(BY_CLASS, anchors(8, 16, 32), 116).T, np.zeros((32, 80, 80))],
    "end to end": [padded(SURVIVORS, 300)],
    "pose, end to end": [padded(SURVIVORS, 300, 57)],
    "segmentation, end to end": [padded(SURVIVORS, 300, 38), np.zeros((32, 80, 80))],
    "Ultralytics' RT-DETR": [padded(np.hstack([CENTRES / SIDE, CLASSES]), 300, 84)],
    "DETR": [DETR, padded(CENTRES / SIDE, 100)],
    "RT-DETR": [padded(np.log(CLASSES / (1 - CLASSES) + 1e-9), 300, 80, -9.0), padded(CENTRES / SIDE, 300)],
    "labelled boxes": [np.array([0, 1]), CORNERS, SCORES],
    "YOLO-NAS": [padded(CORNERS, 2100), padded(CLASSES, 2100, 80)],
}


def saved(graph, folder, opset=13):
    onnx.save(
        onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", opset)]),
        folder / "n.onnx",
    )
    return folder / "n.onnx"


def network_that_says(outputs, folder):
    tensors = [
        onnx.numpy_helper.from_array(one[None].astype("i8" if one.dtype.kind == "i" else "f4")) for one in outputs
    ]
    nodes = [onnx.helper.make_node("Constant", [], [f"out{i}"], value=tensor) for i, tensor in enumerate(tensors)]
    ends = [onnx.helper.make_tensor_value_info(f"out{i}", one.data_type, one.dims) for i, one in enumerate(tensors)]
    start = onnx.helper.make_tensor_value_info("in", onnx.TensorProto.FLOAT, (1, 3, SIDE, SIDE))
    return saved(onnx.helper.make_graph(nodes, "layout", [start], ends), folder)


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_person_and_nothing_else(name, tmp_path):
    boxes, scores = OnnxDetector(network_that_says(EXPORTS[name], tmp_path)).detect(
        np.zeros((480, 640, 3), np.uint8), 9
    )
    assert boxes == pytest.approx(np.array([[296, 184, 256, 288]]), abs=0.01) and scores == pytest.approx([0.9])


def test_the_class_of_people_is_read_from_the_files_list(tmp_path):
    path = network_that_says([padded(np.hstack([CENTRES, CLASSES[:, ::-1]]), 2100).T], tmp_path)
    onnx.helper.set_model_props(model := onnx.load(path), {"names": "{0: 'helmet', 1: 'Person'}"})
    onnx.save(model, path)
    assert OnnxDetector(path).detect(np.zeros((480, 640, 3), np.uint8), 9)[1] == pytest.approx([0.9])


@pytest.mark.parametrize(
    ("outputs", "cause"), [([np.zeros(1000)], "neither YOLOX"), ([np.zeros((84, 2100))], "does not find the person")]
)
def test_a_network_that_finds_nobody_is_refused_at_the_start(tmp_path, outputs, cause):
    with pytest.raises(InputError, match=cause):
        OnnxDetector(network_that_says(outputs, tmp_path))


def test_a_file_that_is_no_network_is_refused(tmp_path):
    (tmp_path / "n.onnx").write_text("text")
    with pytest.raises(InputError, match="is no network that onnxruntime"):
        OnnxDetector(tmp_path / "n.onnx")


def test_a_network_that_was_copied_without_its_weights_is_told_where_they_belong(tmp_path):
    path = network_that_says([np.zeros((300, 6))], tmp_path)
    onnx.save(onnx.load(path), path, save_as_external_data=True, convert_attribute=True, location="n.onnx.data")
    (tmp_path / "n.onnx.data").unlink()
    with pytest.raises(InputError, match=r"\.data file"):
        OnnxDetector(path)


@pytest.mark.parametrize(
    ("scaling", "sigma", "mean"), [(BYTES, 1 / 255, 0), (UNIT, 1, 0), (IMAGENET, IMAGENET_SIGMA, IMAGENET_MEAN)]
)
def test_the_inputs_scaling_is_found(shoot, data, tmp_path, scaling, sigma, mean):
    model = onnx.load(data / "models/yolox_nano.onnx")
    graph, own_input = model.graph, model.graph.input[0].name
    constants = {"sigma": np.ones(3) * 255 * sigma, "mean": np.ones(3) * 255 * mean}
    graph.initializer.extend(
        onnx.numpy_helper.from_array(v.reshape(1, 3, 1, 1).astype("f4"), n) for n, v in constants.items()
    )
    graph.initializer.append(onnx.numpy_helper.from_array(np.arange(3)[:: 1 if scaling == BYTES else -1], "order"))
    graph.node.insert(0, onnx.helper.make_node("Gather", ["moved", "order"], [own_input], axis=1))
    graph.node.insert(0, onnx.helper.make_node("Add", ["scaled", "mean"], ["moved"]))
    graph.node.insert(0, onnx.helper.make_node("Mul", ["picture", "sigma"], ["scaled"]))
    graph.input[0].name = "picture"
    onnx.save(model, tmp_path / "n.onnx")
    scene, person = shoot({"detector": "onnx", "detector_model": tmp_path / "n.onnx"}), Person("dark", -1, 5)
    assert scaling in scene.pipeline.detector.notes[1]
    assert scene.row([scene.frame(person) for _ in range(4)][-1].tracked, person) is not None


def test_a_gpu_is_asked_for_first_and_the_provider_that_was_taken_is_named(tmp_path, monkeypatch):
    asked = []
    offered = ["AzureExecutionProvider", "CPUExecutionProvider", "CUDAExecutionProvider"]
    real_session = onnxruntime.InferenceSession

    def session_whose_gpu_fails(path, options, providers):
        asked.extend(providers)
        return real_session(path, options, providers=providers[-1:])

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: offered)
    monkeypatch.setattr(onnxruntime, "InferenceSession", session_whose_gpu_fails)
    detector = OnnxDetector(network_that_says(EXPORTS["YOLOX"], tmp_path))
    assert asked == ["CUDAExecutionProvider", "CPUExecutionProvider"] and "CPUExecutionProvider" in detector.notes[0]
