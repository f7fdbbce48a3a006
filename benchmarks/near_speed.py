"""The near network's CPU time in our kernel, against onnxruntime's for the same network on one thread."""

import time

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from benchmarks.common import Report, parser
from pedbayes_ros import _conv
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.detection.near.coding import input_size

CAMERAS = ((640, 480), (1280, 720))
ROUNDS, RUNS = 20, 10


def session_of(kernels, biases, wiring, size):
    """The same layers as an ONNX graph, with all of onnxruntime's optimisations."""
    nodes, constants = [], [numpy_helper.from_array(np.float32([1, 1, 2, 2]), "twice")]
    names, strides = ["picture"], [1]

    def add(kind, *inputs, **attributes):
        nodes.append(helper.make_node(kind, inputs, [f"node{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    for i, (source, stride, relu, plus) in enumerate(wiring.tolist()):
        kernel, bias = kernels[i], biases[i]
        constants += [numpy_helper.from_array(kernel.transpose(3, 2, 0, 1), f"k{i}")]
        constants += [numpy_helper.from_array(bias, f"b{i}")]
        shape = {"strides": [stride] * 2, "pads": [len(kernel) // 2] * 4}
        name = add("Conv", names[source], f"k{i}", f"b{i}", group=len(bias) if kernel.shape[2] == 1 else 1, **shape)
        strides.append(strides[source] * stride)
        if relu:
            name = add("Relu", name)
        if plus >= 0 and strides[plus] == strides[-1]:
            name = add("Add", name, names[plus])
        elif plus >= 0:
            nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            name = add("Add", name, add("Resize", names[plus], "", "twice", **nearest))
        names.append(name)
    picture = helper.make_tensor_value_info("picture", TensorProto.FLOAT, (1, 3, *size[::-1]))
    result = helper.make_tensor_value_info(names[-1], TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "near", [picture], [result], constants)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def milliseconds(function, *arguments):
    started_s = time.process_time()
    for _ in range(RUNS):
        function(*arguments)
    return 1e3 * (time.process_time() - started_s) / RUNS


def compare(part, camera):
    size, wiring = input_size(camera), part["wiring"]
    kernels = [part[f"kernel{i}"].astype(np.float32) for i in range(len(wiring))]
    biases = [part[f"bias{i}"].astype(np.float32) for i in range(len(wiring))]
    ours, theirs = _conv.Network(kernels, biases, wiring), session_of(kernels, biases, wiring, size)
    picture = np.random.default_rng(0).standard_normal((1, *size[::-1], 3), np.float32)
    feed = {"picture": np.ascontiguousarray(picture.transpose(0, 3, 1, 2))}
    np.testing.assert_allclose(ours.run(picture), theirs.run(None, feed)[0].transpose(0, 2, 3, 1), atol=1e-2)
    times = [(milliseconds(ours.run, picture), milliseconds(theirs.run, None, feed)) for _ in range(ROUNDS)]
    our_ms, their_ms = np.median(times, axis=0)
    return "{}x{}".format(*size), our_ms, their_ms, our_ms / their_ms


def main():
    report, part = Report(parser(__doc__).parse_args().out / "near_speed.md"), load_model().part("near")
    rows = [compare(part, camera) for camera in CAMERAS]
    report.table("The near network", ["Input", "Our kernel, ms", "onnxruntime, ms", "Ratio"], rows, 2)


if __name__ == "__main__":
    main()
