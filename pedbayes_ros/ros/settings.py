"""The settings that only the nodes have."""

from dataclasses import dataclass

from pedbayes_ros.core.settings import Settings, setting


@dataclass
class ModelSettings(Settings):
    model: str = setting(
        "", "A model from `pedbayes train`; the default model if empty. The same in every node.", is_fixed=True
    )


@dataclass
class LifecycleSettings(Settings):
    autostart: bool = setting(
        True, "Each node configures and activates itself. If false, it waits for a lifecycle manager.", is_fixed=True
    )


@dataclass
class CameraSettings(Settings):
    image_transport: str = setting(
        "raw", "How the camera's images arrive.", choices=("raw", "compressed"), is_fixed=True
    )
    depth: str = setting(
        "", "A topic of depth images that are aligned with the colour images: 16UC1 or 32FC1.", is_fixed=True
    )
    stamp_by_arrival: bool = setting(
        False, "Stamp each image with the time at which it arrives, for a driver whose stamps are wrong."
    )
    external_type: str = setting(
        "vision_msgs",
        "The package of the `external` detector's messages: `Detection2DArray`, or yolo_ros's `DetectionArray`.",
        choices=("vision_msgs", "yolo_msgs"),
        is_fixed=True,
    )
    person_classes: str = setting("person,0", "The `external` detector's class ids that mean a person, with commas.")


@dataclass
class ForegroundSettings(Settings):
    use_foreground: bool = setting(
        False, "Wait for the background node's mask. The launch files set it.", is_fixed=True
    )


@dataclass
class OutputSettings(Settings):
    foresight_s: float = setting(1.5, "How far ahead in time `pedestrians/paths` draws each person's way.", (0, 10))
    hri: bool = setting(False, "Publish the bodies as REP-155 says. It needs `hri_msgs`.", is_fixed=True)


NODE_SETTINGS = (ModelSettings, LifecycleSettings, CameraSettings, ForegroundSettings, OutputSettings)
