"""What the instance models do in each frame, most urgent first: compare, learn, search.

`owners` maps each track that was detected in this frame to its row of `seen`.
"""

import numpy as np

from pedbayes_ros.appearance.shapes import Shapes
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import iou, share_in_picture
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.tracking import kalman, motion
from pedbayes_ros.tracking.sightings import Sightings
from pedbayes_ros.tracking.track import Track

LEAST_LOG_ODDS, LEAST_UNCOVERED, MOST_COMPARISONS = -6.0, 0.6, 6
RELEARN_S = 1.0
SEARCH_S, LEAST_IN_PICTURE = 1.0, 0.7
FOUND_LOG_RATIO, FOUND_ROUGHNESS, TAKEN_IOU = -0.5, 3.0, 0.7
# The share of the saved budget that each task leaves for more urgent ones.
SPARE_WHEN_LEARNING, SPARE_WHEN_SEARCHING, SPARE_WHEN_RELEARNING = 0.2, 0.4, 0.6


def compare(shapes: Shapes, lost: list[Track], owners: dict[Track, int], log_odds: Array, seen: Sightings) -> None:
    """Asks the models of lost people about each young track that `log_odds` does not rule out as theirs."""
    for (track, row), own in zip(owners.items(), log_odds.T, strict=True):
        box, asked = seen.people.boxes[row], max(map(len, track.resemblance.values()), default=0)
        rivals = [lost[i] for i in np.flatnonzero(own > LEAST_LOG_ODDS) if lost[i].shape.is_ready]
        if asked < MOST_COMPARISONS and seen.uncovered[row] > LEAST_UNCOVERED and shapes.affords(box):
            for rival in rivals:
                track.resemblance.setdefault(rival.id, []).append(shapes.log_ratio(rival.shape, box))


def learn(shapes: Shapes, owners: dict[Track, int], seen: Sightings) -> None:
    """Three clear sightings make a model, for one person after another. Then one a second keeps it fresh."""
    now_s, is_clear = seen.people.scene.time_s, seen.is_clear
    clear = [track for track, row in owners.items() if track.id and is_clear[row]]
    new = sorted((track for track in clear if not track.shape.is_ready), key=lambda track: track.born_s)
    stale = sorted((t for t in clear if t.shape.is_ready and now_s - t.learnt_s >= RELEARN_S), key=lambda t: t.learnt_s)
    for tracks, spare in ((new, SPARE_WHEN_LEARNING), (stale, SPARE_WHEN_RELEARNING)):
        for track in tracks:
            if shapes.affords(box := seen.people.boxes[owners[track]], spare):
                shapes.learn(track.shape, box)
                track.learnt_s = now_s


def search(shapes: Shapes, tracks: list[Track], seen: Sightings) -> None:
    """Each model looks for its person where the detector has just lost them."""
    scene = seen.people.scene
    missed = [track for track in tracks if 0 < scene.time_s - track.detected_s <= SEARCH_S and track.shape.is_ready]
    for track in sorted(missed, key=lambda track: -track.seen_s):
        expected = motion.boxes_of(track.state[None], np.array([track.aspect]))
        in_picture = share_in_picture(expected, scene.view.size)[0] >= LEAST_IN_PICTURE
        if in_picture and shapes.affords(expected[0], SPARE_WHEN_SEARCHING):
            box, log_ratio = shapes.search(track.shape, expected[0])
            if log_ratio > FOUND_LOG_RATIO and iou(box[None], seen.people.accepted().boxes).max(initial=0) < TAKEN_IOU:
                values, variances = motion.observed(Detections.of(scene, box, [0]).replace(probability=np.ones(1)))
                track.state = kalman.corrected(track.state[None], values, FOUND_ROUGHNESS * variances)[0]
                track.seen_s = scene.time_s
