"""One frame's candidates, with all that the tracker observes of them."""

from dataclasses import dataclass

from pedbayes_ros.appearance import colour
from pedbayes_ros.appearance.visibility import in_view
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.tracking import motion

WEAKEST = 0.1  # the probability of a candidate that may still continue a track
CLEAR_SHARE = 0.85


@dataclass(frozen=True, eq=False)
class Sightings:
    people: Detections
    values: Array  # on the axes of `motion`
    variances: Array
    histograms: Array
    uncovered: Array  # the share of each silhouette that no nearer person covers

    @classmethod
    def of(cls, picture: Pyramid, scored: Detections, silhouette: Array) -> "Sightings":
        people = scored[scored.probability > WEAKEST]
        free, inside = in_view(people.boxes, people.boxes[people.is_accepted], silhouette.shape, scored.scene.view.size)
        histograms = colour.histograms(picture, people.boxes, silhouette * free * inside)
        return cls(people, *motion.observed(people), histograms, (silhouette * free).sum(axis=(1, 2)))

    @property
    def is_clear(self) -> Array:
        """Only these teach a model."""
        return (self.uncovered > CLEAR_SHARE) & self.people.is_accepted
