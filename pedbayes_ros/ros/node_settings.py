"""The settings that only the nodes have."""

from dataclasses import dataclass

from pedbayes_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class ModelSettings(Settings):
    model: str = setting("", "A model from `pedbayes train`; the default model if empty. The same in every node.")


@dataclass(frozen=True)
class CameraSettings(Settings):
    image_transport: str = setting("raw", "How the camera's images arrive.", choices=("raw", "compressed"))
    depth: str = setting("", "A topic of depth images that are aligned with the colour images: 16UC1 or 32FC1.")
    person_classes: str = setting("person,0", "The `external` detector's class ids that mean a person, with commas.")


@dataclass(frozen=True)
class ForegroundSettings(Settings):
    use_foreground: bool = setting(False, "Wait for the background node's mask. The launch files set it.")


NODE_SETTINGS = (ModelSettings, CameraSettings, ForegroundSettings)
