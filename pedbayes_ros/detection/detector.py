"""The first stage: proposes candidates, and learns the camera's motion and the ground."""

import dataclasses
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import area, clip, cut_by_border
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.scene import Frame, Scene, Status
from pedbayes_ros.core.settings import Settings, setting
from pedbayes_ros.detection import proposers
from pedbayes_ros.detection.score_meaning import ScoreMeaning
from pedbayes_ros.detection.upright.look import Look, Sight
from pedbayes_ros.detection.upright.second_look import SecondLook
from pedbayes_ros.scene.ego_motion import EgoMotion
from pedbayes_ros.scene.ground import GroundLearner
from pedbayes_ros.scene.mount import MountSettings

MAX_OUTSIDE_DETECTIONS = 10_000
TEACHING_LOGIT = 2.5
UNDETECTED = (-9.0, -1.0)


@dataclass(frozen=True)
class DetectorSettings(Settings):
    detector: str = setting("hog", "What proposes the candidates.", choices=("hog", "ism", "onnx", "external"))
    detector_model: str = setting("", "The ONNX file of the `onnx` detector.")
    min_height_px: float = setting(
        48.0, "The shortest person to look for, in the shrunk frame. Raising it saves time and costs range.", (32, 400)
    )
    second_looks: int = setting(
        20, "How many of HOG's proposals get the second look. Raising it finds faint people sooner.", (4, 300)
    )


class Detector:
    def __init__(self, model: Model, settings: DetectorSettings, mount: MountSettings) -> None:
        if model.recipe == "paper" and settings.detector != "hog":
            raise InputError(f"a model of the paper's recipe is for HOG alone, not for {settings.detector}")
        self.name, self._as_printed = settings.detector, model.recipe == "paper"
        self._proposer = _proposer(model, settings)
        self._look = Look(model.part("look"))
        self._second_look, self._meaning = SecondLook(self._look), ScoreMeaning()
        self._ego_motion, self._ground = EgoMotion(), GroundLearner(mount)

    def reset(self) -> None:
        for part in (self._proposer, self._second_look, self._meaning, self._ego_motion, self._ground):
            if part:
                part.reset()

    def update(self, frame: Frame, outside: Array | None = None) -> Detections:
        """`outside` holds the `external` detector's rows: a box in the camera's pixels, and a score."""
        scene = dataclasses.replace(frame.scene, detector=self.name)
        if scene.status == Status.BLIND:
            return Detections.of(scene)
        known = self._second_look.people
        scene = dataclasses.replace(scene, motion=self._ego_motion.update(frame.image, known))
        scene = self._ground.predict(scene)
        boxes = (
            self._proposer.update(Frame(frame.image, scene), known) if self._proposer else _from_outside(outside, scene)
        )
        proposed = Detections.of(scene, *boxes)
        if self._as_printed:  # the look then serves only the ground, which the paper's network does not use
            seen = self._second_look.update(frame.image, proposed[proposed.score > 0], trusted=False)
            return proposed.replace(scene=self._learn_ground(seen))
        candidates = self._second_look.update(frame.image, proposed, trusted=self.name != "hog")
        return candidates.with_cues(**self._confidence(candidates)).replace(scene=self._learn_ground(candidates))

    def _confidence(self, candidates: Detections) -> dict[str, Array]:
        """The score on scales that the network knows; the lowest values for a person who was only carried."""
        detected = candidates.cues["detected"] > 0
        cues = np.tile(UNDETECTED, (len(candidates), 1))
        scores, beliefs = candidates.score[detected], expit(candidates.cues["look"][detected])
        cues[detected] = scores[:, None] * (1, 0) if self.name == "hog" else self._meaning.update(scores, beliefs)
        return {"confidence": cues[:, 0], "standing": cues[:, 1]}

    def _learn_ground(self, candidates: Detections) -> Scene:
        sight = Sight.from_cues(candidates.cues)
        whole = ~cut_by_border(sight.boxes, candidates.scene.view.size).any(axis=1)
        return self._ground.update(candidates.scene, sight.boxes[whole & (sight.logit > TEACHING_LOGIT)])


def _proposer(model: Model, settings: DetectorSettings) -> proposers.Proposer | None:
    if settings.detector == "external":
        return None
    if settings.detector == "onnx":
        return proposers.Onnx(settings.detector_model)
    if settings.detector == "ism":
        return proposers.Ism(model.part("ism"), settings.min_height_px)
    weights = model.part("hog")["weights"]
    if model.recipe == "paper":
        return proposers.ExhaustiveHog(weights, settings.min_height_px)
    return proposers.GuidedHog(weights, settings.min_height_px, settings.second_looks)


def _from_outside(rows: Array | None, scene: Scene) -> tuple[Array, Array]:
    """The best of the boxes that are numbers, of a body's size, and at least partly in the picture."""
    if rows is None:
        raise InputError("the external detector needs detections: give --detections FILE")
    if len(rows) > MAX_OUTSIDE_DETECTIONS:
        raise InputError(f"a frame has {len(rows)} detections, over the limit of {MAX_OUTSIDE_DETECTIONS}")
    rows = rows[
        np.isfinite(rows).all(axis=1) & (rows[:, 2:4] > 0).all(axis=1) & (np.abs(rows[:, :4]) < 1e6).all(axis=1)
    ]
    boxes = scene.view.boxes_to_frame(rows[:, :4])
    usable = np.flatnonzero((area(clip(boxes, scene.view.size)) > 0.02 * area(boxes)) & (boxes[:, 2:] >= 2).all(axis=1))
    best = usable[np.argsort(-rows[usable, 4], kind="stable")[: proposers.MAX_CANDIDATES]]
    return boxes[best], rows[best, 4]
