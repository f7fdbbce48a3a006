"""The topics: their names, types and meanings."""

import importlib
from dataclasses import dataclass
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Topic:
    name: str
    kind: str
    meaning: str

    @cache  # noqa: B019 (the topics live as long as the process)
    def load(self, folder: str = "msg") -> Any:
        """The message class. None for `vision_msgs` and `hri_msgs` where they are not installed."""
        package, name = self.kind.split("/")
        try:
            return getattr(importlib.import_module(f"{package}.{folder}"), name)
        except ModuleNotFoundError:
            if package not in ("vision_msgs", "hri_msgs"):
                raise
            return None


_OURS, _IMAGE, _VISION = "pedbayes_ros/DetectionArray", "sensor_msgs/Image", "vision_msgs/Detection2DArray"
IMAGE = Topic("image", _IMAGE, "The camera's images.")
COMPRESSED_IMAGE = Topic(
    "image/compressed", "sensor_msgs/CompressedImage", "The same, with `image_transport:=compressed`."
)
CAMERA_INFO = Topic("camera_info", "sensor_msgs/CameraInfo", "The calibration. The last one received holds.")
EXTERNAL = Topic("external_detections", _VISION, "With `detector:=external`: boxes, stamped as their images are.")
EXTERNAL_OF_YOLO_ROS = Topic(EXTERNAL.name, "yolo_msgs/DetectionArray", EXTERNAL.meaning)
DEPTH = Topic("depth", _IMAGE, "The topic that `depth` names, if any: 16UC1 or 32FC1, aligned with the images.")
POSE = Topic(
    "pedestrians/pose", "pedbayes_ros/CameraPose", "The camera's pose at each admitted image, and when that arrived."
)
FRAME = Topic("pedestrians/frame", _IMAGE, "Each admitted image: upright, shrunk, bgr8.")
CANDIDATES = Topic("pedestrians/candidates", _OURS, "Where a person might be.")
FOREGROUND = Topic("pedestrians/foreground", _IMAGE, "A static camera's foreground mask; 0x0 while it is withheld.")
LOCALISED = Topic("pedestrians/localised", _OURS, "The candidates, with refined head and feet rows.")
SCORED = Topic("pedestrians/scored", _OURS, "The candidates, with their probability and position.")
VALIDATED = Topic("pedestrians/validated", _OURS, "The candidates whose probability is above `min_probability`.")
TRACKED = Topic(
    "pedestrians/tracked", _OURS, "People in the picture, with ids and velocities, the briefly hidden among them."
)
PEOPLE = Topic(
    "pedestrians/people",
    "pedbayes_ros/People",
    "In the world frame: all who are validated or tracked, and the near who are held out of view.",
)
TARGET = Topic(
    "pedestrians/target",
    "geometry_msgs/PoseStamped",
    "The followed person, in the world frame. Not sent while they are lost.",
)
OBSTACLES = Topic(
    "pedestrians/obstacles",
    "sensor_msgs/PointCloud2",
    "A ring around each of `people`, and the `unseen` points, in the camera's frame. Not sent while uncalibrated.",
)
PATHS = Topic(
    "pedestrians/paths",
    OBSTACLES.kind,
    "For a costmap: each ring, drawn out along the next `foresight_s`. No `unseen`.",
)
BODIES = Topic(
    "/humans/bodies/tracked",
    "hri_msgs/IdsList",
    "With `hri:=true`: REP-155's bodies, with `roi`, `posture` and tf frames.",
)
MARKERS = Topic(
    "pedestrians/markers",
    "visualization_msgs/MarkerArray",
    "Bodies, ids, velocities and 95% ellipses, in the world frame.",
)
DEBUG_IMAGE = Topic(
    "pedestrians/debug_image", _IMAGE, "The frame with boxes, ids, trails and segmentations, and a view from above."
)
DETECTIONS_2D = Topic("pedestrians/detections_2d", _VISION, "The tracked people, where `vision_msgs` is installed.")
TF = Topic("/tf", "tf2_msgs/TFMessage", "The camera's pose.")
TF_STATIC = Topic("/tf_static", "tf2_msgs/TFMessage", "Its mount.")

FOLLOW = Topic(
    "pedestrians/follow", "pedbayes_ros/Follow", "Makes that id the target; 0 picks the nearest person ahead."
)
UNFOLLOW = Topic("pedestrians/unfollow", "std_srvs/Trigger", "Lets the target go.")
