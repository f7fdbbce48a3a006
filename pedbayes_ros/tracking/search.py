"""Each instance model looks for its person where the detector has just lost them (Seemann et al., Sec. 4.2).

What it finds corrects the filter weakly, and excuses the miss. It is no sighting: only a detector gives those.
"""

from dataclasses import replace

import numpy as np

from pedbayes_ros.appearance.appearance import Appearance
from pedbayes_ros.core.boxes import iou, share_in_picture
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.scene.measurement import Measurements
from pedbayes_ros.tracking import management
from pedbayes_ros.tracking.observations import Observations
from pedbayes_ros.tracking.track import Track

SEARCH_S = 1.0
LEAST_IN_PICTURE, TAKEN_IOU = 0.7, 0.6
FOUND_LOG_RATIO = 2.0
ROUGHNESS = 4.0  # the variance of a box that the ISM has found, against a detector's
SPARE_WHEN_SEARCHING = 0.5  # the share of the ISM's budget that is left for comparing and learning


def search(missed: list[Track], seen: Observations, appearance: Appearance) -> list[Track]:
    """Those who were found."""
    scene, others, found = seen.people.scene, seen.people.accepted().boxes, {}
    picture = seen.frame.pyramid
    for track in sorted(missed, key=lambda track: -track.seen_s):
        was_sure = track.id and track.is_validated and track.is_whole and track.existence > 1
        is_recent = scene.time_s - track.seen_s <= SEARCH_S
        if was_sure and is_recent and share_in_picture(track.box[None], picture.size)[0] >= LEAST_IN_PICTURE:
            box, log_ratio = appearance.find(track.likeness, picture, track.box, others, SPARE_WHEN_SEARCHING)
            if log_ratio > FOUND_LOG_RATIO and iou(box[None], others).max(initial=0) < TAKEN_IOU:
                found[track] = box
    if found:
        measured = Measurements.of(Detections.of(scene, list(found.values()), np.zeros(len(found))))
        management.correct_weakly(list(found), replace(measured, variances=ROUGHNESS * measured.variances), scene)
    return list(found)
