"""Chooses each stage's classes, by the model's recipe and by the detector's name."""

from collections.abc import Mapping

from pedbayes_ros.appearance.appearance import Appearance, AppearanceSettings
from pedbayes_ros.appearance.learnt import LearntMatcher
from pedbayes_ros.appearance.matcher import Matcher
from pedbayes_ros.appearance.printed import PrintedMatcher
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS, Model
from pedbayes_ros.detection.believed import Believed, Source
from pedbayes_ros.detection.detector import Detector
from pedbayes_ros.detection.external import ExternalDetector
from pedbayes_ros.detection.hog_and_near import HogAndNear
from pedbayes_ros.detection.ism import IsmDetector
from pedbayes_ros.detection.near.network import NearNetwork
from pedbayes_ros.detection.onnx import OnnxDetector
from pedbayes_ros.detection.proposer import Proposer
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.detection.upright.guided import GuidedHog
from pedbayes_ros.detection.upright.look import Look
from pedbayes_ros.detection.upright.printed import PrintedHog
from pedbayes_ros.detection.upright.second_look import SecondLook
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.instance import THINNING
from pedbayes_ros.localisation.localiser import Localiser
from pedbayes_ros.localisation.printed import PrintedLocaliser
from pedbayes_ros.localisation.through_time import LocaliserThroughTime
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.scene.surveyor import Surveyor
from pedbayes_ros.validation.edges import BELIEVED_EDGES, HOG_EDGES, PAPER_EDGES, Edge
from pedbayes_ros.validation.features import DefaultFeatures, Features, PaperFeatures
from pedbayes_ros.validation.network import Network, PrintedNetwork
from pedbayes_ros.validation.validator import Validator, ValidatorSettings

# The part of a model that holds the rows' errors and the edges for each detector's candidates.
PARTS = {"hog": BEHIND_HOG, "ism": BEHIND_OTHERS, "onnx": BEHIND_OTHERS, "external": BEHIND_OTHERS}
DEFAULT_EDGES: Mapping[str, Mapping[str, Edge]] = {BEHIND_HOG: HOG_EDGES, BEHIND_OTHERS: BELIEVED_EDGES}


def detector(model: Model, settings: DetectorSettings, mount: MountSettings) -> Detector:
    return Detector(settings.detector, _proposer(model, settings), Surveyor(mount))


def localiser(model: Model, first_chain: int = 1) -> Localiser:
    if model.recipe == "paper":
        return PrintedLocaliser(model.part(f"{BEHIND_HOG}/rows"))
    return LocaliserThroughTime({name: model.part(f"{part}/rows") for name, part in PARTS.items()}, first_chain)


def features(model: Model) -> Features:
    return PaperFeatures() if model.recipe == "paper" else DefaultFeatures()


def validator(model: Model, settings: ValidatorSettings | None = None) -> Validator:
    settings = settings or ValidatorSettings()
    if model.recipe == "paper":
        return Validator(features(model), {"hog": PrintedNetwork(model.part(BEHIND_HOG), PAPER_EDGES)}, settings)
    networks = {part: Network(model.part(part), edges) for part, edges in DEFAULT_EDGES.items() if model.part(part)}
    by_detector = {name: networks[part] for name, part in PARTS.items() if part in networks}
    return Validator(features(model), by_detector, settings)


def appearance(model: Model, settings: AppearanceSettings) -> Appearance:
    part, silhouette = model.part("appearance"), model.part("ism")["silhouette"]
    matcher: Matcher
    if model.recipe == "paper":
        matcher = PrintedMatcher(GeneralModel(model.part("ism"), thinning=THINNING))
    else:
        matcher = LearntMatcher(part, silhouette)
    return Appearance(part.part("curves"), silhouette, matcher, settings)


def _proposer(model: Model, settings: DetectorSettings) -> Proposer:
    look = Look(model.part("look"))
    if model.recipe == "paper":
        if settings.detector != "hog":
            raise InputError(f"a model of the paper's recipe is for HOG alone, not for {settings.detector}")
        return PrintedHog(model.part("hog")["weights"], look, settings)
    if settings.detector == "hog":
        hog = GuidedHog(model.part("hog")["weights"], settings)
        return HogAndNear(hog, SecondLook(look), NearNetwork(model.part("near")), settings)
    return Believed(_source(model, settings), look)


def _source(model: Model, settings: DetectorSettings) -> Source:
    if settings.detector == "onnx":
        return OnnxDetector(settings.detector_model)
    if settings.detector == "ism":
        return IsmDetector(model.part("ism"), settings)
    return ExternalDetector(settings)
