"""The stages in order. The nodes run these same objects."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.background.mixture import Background, BackgroundSettings
from pedbayes_ros.checks.inputs import InputChecks
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.people import People
from pedbayes_ros.core.settings import refuse_unknown
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.intake.admission import Admission, AdmissionSettings
from pedbayes_ros.intake.placement import FrameSettings
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.tracking.tracker import TrackerSettings
from pedbayes_ros.validation.validator import ValidatorSettings

SETTINGS = (
    FrameSettings,
    AdmissionSettings,
    DetectorSettings,
    MountSettings,
    BackgroundSettings,
    ValidatorSettings,
    AppearanceSettings,
    TrackerSettings,
)


@dataclass(frozen=True, eq=False)
class Result:
    candidates: Detections
    scored: Detections
    validated: Detections
    tracked: Detections
    people: People
    target: int  # the id of the followed person; 0 while they are lost, or nobody is followed


class Pipeline:
    """`update` takes the frames that `admission` makes of a camera's pictures."""

    def __init__(self, model: Model, settings: Mapping[str, Any] | None = None, static: bool = False) -> None:
        settings = settings or {}
        refuse_unknown(settings, (declared.name for kind in SETTINGS for declared in kind.declarations()))
        self.admission = Admission(AdmissionSettings.pick(settings))
        self.detector = recipes.detector(model, DetectorSettings.pick(settings), MountSettings.pick(settings))
        self.checks = InputChecks(self.admission, self.detector)
        self.background = Background(BackgroundSettings.pick(settings))
        self.localiser = recipes.localiser(model)
        self.validator = recipes.validator(model, ValidatorSettings.pick(settings))
        self.tracker = recipes.tracker(model, AppearanceSettings.pick(settings), TrackerSettings.pick(settings))
        self._static = static

    def update(self, frame: Frame, outside: Array | None = None) -> Result:
        if not isinstance(frame, Frame):
            raise TypeError("Pipeline takes admitted frames: for an image, use pedbayes_ros.PeopleSensor")
        candidates = self.checks.update(frame, self.detector.update(frame, outside))
        foreground = self.background.update(frame.image, candidates.scene) if self._static else None
        localised = self.localiser.update(frame, candidates, foreground)
        scored = self.validator.update(localised)
        world = self.tracker.update(frame, scored)
        return Result(candidates, scored, scored.accepted(), world.tracked, world.people, world.target)
