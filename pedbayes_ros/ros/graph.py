"""Which nodes run and how they are wired, as plain data for the launch files, the demo and the tests."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pedbayes_ros.core.settings import Declaration, Settings, refuse_unknown
from pedbayes_ros.detection.detector import DetectorSettings
from pedbayes_ros.intake.admission import AdmissionSettings
from pedbayes_ros.intake.camera_topics import CAMERA_IMAGE, camera_info_beside
from pedbayes_ros.intake.placement import FrameSettings
from pedbayes_ros.ros.node_settings import CameraSettings
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.tracking.tracker import TrackerSettings
from pedbayes_ros.validation.validator import ValidatorSettings

NODES = {
    "moving": ("detector", "localiser", "validator", "reidentifier"),
    "static": ("detector", "background", "localiser", "validator", "reidentifier"),
}


def _declared(*kinds: type[Settings]) -> dict[str, Declaration]:
    return {declared.name: declared for kind in kinds for declared in kind.declarations()}


# The settings that are launch arguments too, by node.
_SETTINGS = {
    "detector": _declared(CameraSettings, FrameSettings, DetectorSettings, MountSettings, AdmissionSettings),
    "validator": _declared(ValidatorSettings),
    "reidentifier": _declared(TrackerSettings),
}
# Each argument's meaning. An argument that is left empty leaves the parameter file's value, or the default, in force.
ARGUMENTS = {
    "image": f"The camera's image topic; {CAMERA_IMAGE} if empty.",
    "camera_info": "Its calibration topic; the camera_info beside the image if empty.",
    "external_detections": "The vision_msgs/Detection2DArray topic of the `external` detector.",
    "namespace": "The namespace of the nodes and their topics.",
    "use_sim_time": "Use /clock. The method reads only header stamps, so results do not depend on it.",
    "pedbayes_params_file": "A YAML file of parameters, like config/pedbayes.yaml.",
    "pedbayes_model": "A model from `pedbayes train`; the default model if empty.",
} | {name: declared.meaning for own in _SETTINGS.values() for name, declared in own.items()}


@dataclass(frozen=True)
class NodeSpec:
    name: str
    namespace: str
    parameter_file: str
    parameters: dict[str, Any]
    remappings: dict[str, str]


def node_specs(camera: str, arguments: Mapping[str, Any]) -> list[NodeSpec]:
    refuse_unknown(arguments, ARGUMENTS)
    given = {name: value for name, value in arguments.items() if value != ""}
    shared: dict[str, Any] = {"model": str(given["pedbayes_model"])} if "pedbayes_model" in given else {}
    if "use_sim_time" in given:
        shared["use_sim_time"] = str(given["use_sim_time"]).lower() in ("true", "1")
    own = {
        node: {name: declared.convert(given[name]) for name, declared in settings.items() if name in given}
        for node, settings in _SETTINGS.items()
    }
    image = given.get("image", CAMERA_IMAGE)
    if image.endswith("/compressed"):
        image, own["detector"]["image_transport"] = image.removesuffix("/compressed"), "compressed"
    inputs = {"image": image, "image/compressed": f"{image}/compressed"}
    inputs["camera_info"] = given.get("camera_info", camera_info_beside(image))
    if "external_detections" in given:
        inputs["external_detections"] = given["external_detections"]
    own["localiser"] = {"use_foreground": camera == "static"}
    namespace, file = "/" + given.get("namespace", "").strip("/"), str(given.get("pedbayes_params_file", ""))
    return [
        NodeSpec(name, namespace, file, shared | own.get(name, {}), inputs if name == "detector" else {})
        for name in NODES[camera]
    ]
