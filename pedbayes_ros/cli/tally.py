"""What `pedbayes run` tells of its frames."""

from collections import Counter

from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.scene import GroundSource
from pedbayes_ros.output.lettering import label_of
from pedbayes_ros.output.records import records
from pedbayes_ros.pipeline import Pipeline, Result


class Tally:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._remarks: Counter[str] = Counter()
        self.numbers: list[int] = []  # of the frames
        self.validated = 0

    def add(self, number: int, frame: Frame, result: Result) -> None:
        self.numbers.append(number)
        self.validated += len(result.validated)
        self._remarks.update(self._remarks_on(frame, result))

    def _remarks_on(self, frame: Frame, result: Result) -> list[str]:
        """In words that follow "3 of 10 frames"."""
        admission, found = self._pipeline.admission, []
        if admission.blindness:
            found.append(f"are blind: the picture is {admission.blindness}")
        if frame.scene.camera is None:
            found.append(f"have no positions: {admission.calibration_problem}; --camera-info FILE gives one")
        if admission.lens_problem:
            found.append(f"are not wholly calibrated: {admission.lens_problem}")
        if self._pipeline.detector.proposer.problem:
            found.append(f"have boxes that cannot be right: {self._pipeline.detector.proposer.problem}")
        if frame.placement.problem:
            found.append(
                f"have their people in the camera's frame, and its motion from flow: {frame.placement.problem}"
            )
        if result.scored.scene.ground.source == GroundSource.PEOPLE_AGAINST_MOUNT:
            found.append("show people who contradict the given mount, which is then ignored: measure it again")
        if self._pipeline.tracker.target.is_chosen and not result.target:
            found.append("have lost the target")
        return found

    def summary(self) -> list[str]:
        lines = list(self._pipeline.detector.notes)
        if jumps := self._pipeline.detector.estimator.odometer.jumps:
            lines.append(f"tf jumped {jumps} times, and the background's flow bridged that")
        return lines + [f"{count} of {len(self.numbers)} frames {text}" for text, count in self._remarks.items()]


def live_line(number: int, result: Result) -> str:
    people = []
    for one in records(result.tracked):
        place = "({:.1f}, {:.1f}, {:.1f}) m".format(*one["position"]) if one["has_position"] else ""
        people.append(f"{label_of(one['id'])} at {place or '({left:.0f}, {top:.0f}) px'.format(**one)}")
    return " | ".join(
        [f"frame {number}: {result.scored.scene.status.name}, {len(result.validated)} validated", *people]
    )
