"""The topics: their names, types and meanings."""

import importlib
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Topic:
    name: str
    kind: str
    meaning: str

    def load(self) -> Any:
        """The message class. None for `vision_msgs` where it is not installed, as no default node needs it."""
        package, name = self.kind.split("/")
        try:
            return getattr(importlib.import_module(f"{package}.msg"), name)
        except ModuleNotFoundError:
            if package != "vision_msgs":
                raise
            return None


_OURS, _IMAGE, _VISION = "pedbayes_ros/DetectionArray", "sensor_msgs/Image", "vision_msgs/Detection2DArray"
IMAGE = Topic("image", _IMAGE, "The camera's images.")
COMPRESSED_IMAGE = Topic(
    "image/compressed", "sensor_msgs/CompressedImage", "The same, with `image_transport:=compressed`."
)
CAMERA_INFO = Topic("camera_info", "sensor_msgs/CameraInfo", "The calibration. The last one received holds.")
EXTERNAL = Topic("external_detections", _VISION, "With `detector:=external`: boxes, stamped as their images are.")
FRAME = Topic("pedestrians/frame", _IMAGE, "Each admitted image: upright, shrunk, bgr8.")
CANDIDATES = Topic("pedestrians/candidates", _OURS, "Where a person might be.")
FOREGROUND = Topic("pedestrians/foreground", _IMAGE, "A static camera's foreground mask; 0x0 while it is withheld.")
LOCALISED = Topic("pedestrians/localised", _OURS, "The candidates, with refined head and feet rows.")
SCORED = Topic("pedestrians/scored", _OURS, "The candidates, with their probability and position.")
VALIDATED = Topic("pedestrians/validated", _OURS, "The candidates that are more likely a person than not.")
TRACKED = Topic("pedestrians/tracked", _OURS, "People with ids and velocities, the briefly hidden among them.")
OBSTACLES = Topic(
    "pedestrians/obstacles",
    "sensor_msgs/PointCloud2",
    "A ring around everybody who is validated or tracked. Not sent while blind or uncalibrated.",
)
MARKERS = Topic("pedestrians/markers", "visualization_msgs/MarkerArray", "Bodies, ids, velocities and 95% ellipses.")
DEBUG_IMAGE = Topic("pedestrians/debug_image", _IMAGE, "The frame with boxes, ids, trails and segmentations.")
DETECTIONS_2D = Topic("pedestrians/detections_2d", _VISION, "The tracked people, where `vision_msgs` is installed.")
