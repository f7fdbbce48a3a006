"""Each instance model looks for its person where the detector has just lost them (Seemann et al., Sec. 4.2).

What it finds corrects the filter weakly, and excuses the miss. It is no sighting: only a detector gives those.
"""

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import iou, share_in_picture
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Status
from pedbayes_ros.scene.measurement import Measurements
from pedbayes_ros.tracking import filter as kalman
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.tracks import Tracks

SEARCH_S = 1.0
LEAST_IN_PICTURE, TAKEN_IOU = 0.7, 0.6
FOUND_LOG_RATIO = 0.0
ROUGHNESS = 4.0  # the variance of a box that the ISM has found, against a detector's


def search(tracks: Tracks, seen: Observations, appearance: Appearance) -> Array:
    """Whether each was found."""
    scene, others, is_found = seen.people.scene, seen.validated_boxes, np.zeros(len(tracks), bool)
    was_sure = (tracks.id > 0) & (tracks.sighting > 0) & tracks.is_whole & (tracks.existence > 1)
    is_sought = was_sure & ~tracks.is_seen & (scene.time_s - tracks.seen_s <= SEARCH_S) & (scene.status != Status.BLIND)
    boxes = tracks.box.copy()
    for i in np.flatnonzero(is_sought & (share_in_picture(boxes, scene.view.size) >= LEAST_IN_PICTURE)):
        boxes[i], log_ratio = appearance.find(tracks.likeness[i], seen.frame.pyramid, boxes[i], others)
        is_found[i] = log_ratio > FOUND_LOG_RATIO and iou(boxes[[i]], others).max(initial=0) < TAKEN_IOU
    if is_found.any():
        measured = Measurements.of(Detections.of(scene, boxes[is_found], tracks.score[is_found]))
        measured = measured.replace(variances=ROUGHNESS * measured.variances)
        tracks.believe(is_found, kalman.corrected(tracks.beliefs[is_found], measured, scene))
        tracks.locate(scene)
    return is_found
