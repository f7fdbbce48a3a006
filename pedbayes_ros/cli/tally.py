"""What `pedbayes run` tells of its frames."""

from collections import Counter

from pedbayes_ros.core.frame import Frame
from pedbayes_ros.output.lettering import label_of
from pedbayes_ros.output.records import records
from pedbayes_ros.pipeline import Pipeline, Result


class Tally:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._counts: Counter[str] = Counter()
        self._texts: dict[str, str] = {}  # the last of each kind of problem
        self.numbers: list[int] = []  # of the frames
        self.validated = 0

    def add(self, number: int, frame: Frame, result: Result) -> None:
        self.numbers.append(number)
        self.validated += len(result.validated)
        texts = {problem.kind: problem.text for problem in self._pipeline.checks.problems}
        if frame.placement.problem:
            texts.setdefault("tf", f"people are in the camera's frame, as {frame.placement.problem}")
        if self._pipeline.tracker.target.is_chosen and not result.target:
            texts["target"] = "the target is lost"
        self._counts.update(list(texts))
        self._texts |= texts

    def summary(self) -> list[str]:
        counted = (
            f"{count} of {len(self.numbers)} frames: {self._texts[kind]}" for kind, count in self._counts.items()
        )
        remedy = ["--camera-info FILE gives a calibration"] if "calibration" in self._counts else []
        return [*self._pipeline.detector.notes, *counted, *remedy]


def live_line(number: int, result: Result) -> str:
    people = []
    for one in records(result.tracked):
        place = "({:.1f}, {:.1f}, {:.1f}) m".format(*one["position"]) if one["has_position"] else ""
        people.append(f"{label_of(one['id'])} at {place or '({left:.0f}, {top:.0f}) px'.format(**one)}")
    return " | ".join(
        [f"frame {number}: {result.scored.scene.status.name}, {len(result.validated)} validated", *people]
    )
