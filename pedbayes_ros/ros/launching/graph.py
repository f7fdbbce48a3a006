"""Which programs run and how they are wired, as plain data for the launch files, the demo and the tests."""

import atexit
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.core.settings import Declaration, Settings, refuse_unknown
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.intake.admission import AdmissionSettings
from pedbayes_ros.intake.camera_topics import CAMERA_IMAGE, camera_info_beside
from pedbayes_ros.intake.placement import FrameSettings
from pedbayes_ros.pipeline import SETTINGS
from pedbayes_ros.ros.settings import NODE_SETTINGS, CameraSettings, LifecycleSettings, OutputSettings
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.tracking.tracker import TrackerSettings
from pedbayes_ros.validation.validator import ValidatorSettings

NODES = {
    "moving": ("detector", "localiser", "validator", "reidentifier"),
    "static": ("detector", "background", "localiser", "validator", "reidentifier"),
}
ONE_PROCESS, PARAMETER_FILE, STAY_IF_REFUSED = "one_process", "pedbayes_params_file", "stay_if_refused"
STATES_FOLDER = "states_folder"  # in which each node keeps its lifecycle state, for as long as its launch lasts


def _declared(*kinds: type[Settings]) -> dict[str, Declaration]:
    return {declared.name: declared for kind in kinds for declared in kind.declarations()}


PARAMETERS = _declared(*SETTINGS, *NODE_SETTINGS)
# The settings that are launch arguments too.
_SETTINGS = _declared(
    LifecycleSettings,
    CameraSettings,
    FrameSettings,
    DetectorSettings,
    MountSettings,
    AdmissionSettings,
    ValidatorSettings,
    AppearanceSettings,
    TrackerSettings,
    OutputSettings,
)
_FORM = Declaration(ONE_PROCESS, bool, False, "Run all nodes in one process, which costs less.", None, None, True)
# Each argument's meaning. An argument that is left empty leaves the parameter file's value, or the default, in force.
ARGUMENTS = {
    "image": f"The camera's image topic; {CAMERA_IMAGE} if empty.",
    "camera_info": "Its calibration topic; the camera_info beside the image if empty.",
    "external_detections": "The topic of the `external` detector's boxes.",
    "tf_topic": "`tf` for a robot that keeps tf in its namespace, as Nav2's bringup does; /tf if empty.",
    "namespace": "The namespace of the nodes and their topics.",
    "use_sim_time": "Use /clock. The method reads only header stamps, so results do not depend on it.",
    PARAMETER_FILE: "A YAML file of parameters, like config/pedbayes.yaml.",
    "pedbayes_model": "A model from `pedbayes train`; the default model if empty.",
} | {declared.name: declared.meaning for declared in (_FORM, *_SETTINGS.values())}


@dataclass(frozen=True)
class Program:
    """The launch's arguments go to it as words, and not as ROS parameters, so that no parameter file can beat them."""

    name: str
    namespace: str
    parameter_file: str
    words: list[str]  # NAME=VALUE
    remappings: dict[str, str]


def check(arguments: Mapping[str, str]) -> None:
    """Raises for what a node would refuse."""
    for name, value in arguments.items():
        if name in _SETTINGS and value != "":
            _SETTINGS[name].convert(value)


def programs(camera: str, arguments: Mapping[str, Any]) -> list[Program]:
    refuse_unknown(arguments, [*ARGUMENTS, STAY_IF_REFUSED])
    given = {name: str(value) for name, value in arguments.items() if value != ""}
    passed = {
        name: given[name] for name in (*_SETTINGS, "use_sim_time", PARAMETER_FILE, STAY_IF_REFUSED) if name in given
    }
    passed["use_foreground"], passed[STATES_FOLDER] = str(camera == "static"), tempfile.mkdtemp(prefix="pedbayes-")
    atexit.register(shutil.rmtree, passed[STATES_FOLDER], ignore_errors=True)
    if "pedbayes_model" in given:
        passed["model"] = given["pedbayes_model"]

    image = given.get("image", CAMERA_IMAGE)
    if image.endswith("/compressed"):
        image, passed["image_transport"] = image.removesuffix("/compressed"), "compressed"
    inputs = {"image": image, "image/compressed": f"{image}/compressed"}
    inputs["camera_info"] = given.get("camera_info", camera_info_beside(image))
    if "tf_topic" in given:
        inputs |= {"/tf": given["tf_topic"], "/tf_static": f"{given['tf_topic']}_static"}
    if "external_detections" in given:
        inputs["external_detections"] = given["external_detections"]

    names = (ONE_PROCESS,) if _FORM.convert(given.get(ONE_PROCESS, False)) else NODES[camera]
    namespace, file = given.get("namespace", "").strip("/"), given.get(PARAMETER_FILE, "")
    words = [f"{name}={value}" for name, value in passed.items()]
    return [Program(name, namespace, file, words, inputs) for name in names]
