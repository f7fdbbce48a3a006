"""Whether the images come from one camera. If not, an empty picture does not mean that nobody is in front of ours."""

import time
from collections import deque

import cv2

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.ros.node.subscription import FollowingSubscription

WINDOW_S = 3.0
# Within that time. A restarted driver or a looping bag causes fewer.
LEAST_RETURNS, LEAST_NEW_FRAME_IDS, LEAST_RESETS = 2, 2, 6
THUMBNAIL, KEPT_THUMBNAILS, MUCH_NEARER = (64, 48), 8, 3.0


class _Events:
    def __init__(self, least: int) -> None:
        self._times_s = deque([-float("inf")] * least, maxlen=least)

    def add(self) -> None:
        self._times_s.append(time.monotonic())

    @property
    def are_frequent(self) -> bool:
        return time.monotonic() - self._times_s[0] < WINDOW_S


class Steadiness:
    def __init__(self, images: FollowingSubscription) -> None:
        self._images = images
        self._returns, self._new_frame_ids = _Events(LEAST_RETURNS), _Events(LEAST_NEW_FRAME_IDS)
        self._resets = _Events(LEAST_RESETS)
        self._thumbnails: deque[Array] = deque(maxlen=KEPT_THUMBNAILS)
        self._frame_ids: deque[str] = deque(maxlen=2)
        self._is_new_frame_id = False

    def count_image(self, image: Array) -> None:
        """A second publisher may be idle, or the ghost of a killed driver. If it is not, earlier pictures come back."""
        if len(self._images.publishers) > 1:
            thumbnail = cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA)
            distances = [cv2.norm(thumbnail, earlier) for earlier in self._thumbnails]
            if distances and MUCH_NEARER * min(distances) < distances[-1]:
                self._returns.add()
            self._thumbnails.append(thumbnail)

    def count_reset(self) -> None:
        self._resets.add()

    def is_another_camera(self, frame_id: str) -> bool:
        self._is_new_frame_id = bool(self._frame_ids) and frame_id != self._frame_ids[-1]
        if self._is_new_frame_id:
            self._new_frame_ids.add()
        if self._is_new_frame_id or not self._frame_ids:
            self._frame_ids.append(frame_id)
        return self._is_new_frame_id

    def distrust(self) -> str:
        """Why the newest image cannot be taken for the camera's view; or ""."""
        topic, publishers = self._images.name, self._images.publishers
        if len(publishers) > 1 and self._returns.are_frequent:
            names = ", ".join(sorted(publisher.node_name for publisher in publishers))
            return f"{len(publishers)} publishers send images on {topic} ({names}): give each camera its own topic"
        if self._is_new_frame_id or self._new_frame_ids.are_frequent:
            names = " and ".join(map(repr, sorted(self._frame_ids)))
            return f"the frame id on {topic} changes between {names}: give each camera its own topic"
        if self._resets.are_frequent:
            return f"the images on {topic} reset the tracker again and again: their stamps, size or calibration jump"
        return ""
