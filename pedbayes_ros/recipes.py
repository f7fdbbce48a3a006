"""Chooses each stage's classes, by the model's recipe and by the detector's name."""

from pedbayes_ros.appearance.appearance import Appearance, AppearanceSettings
from pedbayes_ros.appearance.descriptors import NetworkCells, ShapeContexts
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_NETWORK, BEHIND_OTHERS, Model
from pedbayes_ros.detection.detector import Detector
from pedbayes_ros.detection.external import ExternalDetector
from pedbayes_ros.detection.ism import IsmDetector
from pedbayes_ros.detection.network import PersonNetwork
from pedbayes_ros.detection.onnx import OnnxDetector
from pedbayes_ros.detection.proposers import HogAndNetwork, PrintedHog, Proposer
from pedbayes_ros.detection.settings import DetectorSettings
from pedbayes_ros.localisation.localiser import Localiser
from pedbayes_ros.localisation.printed import PrintedLocaliser
from pedbayes_ros.localisation.through_time import LocaliserThroughTime
from pedbayes_ros.scene.estimator import SceneEstimator
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.tracking.detection_probability import DetectionProbability
from pedbayes_ros.tracking.tracker import Tracker, TrackerSettings
from pedbayes_ros.validation.edges import DEFAULT_EDGES, PAPER_EDGES
from pedbayes_ros.validation.features import DefaultFeatures, Features, PaperFeatures
from pedbayes_ros.validation.network import Network, PrintedNetwork
from pedbayes_ros.validation.validator import Validator, ValidatorSettings

# The part of a model that holds the rows' errors and the edges for each detector's candidates.
PARTS = {"network": BEHIND_NETWORK, "hog": BEHIND_HOG} | dict.fromkeys(("ism", "onnx", "external"), BEHIND_OTHERS)


def detector(model: Model, settings: DetectorSettings, mount: MountSettings) -> Detector:
    name = settings.detector or ("hog" if model.recipe == "paper" else "network")
    network = PersonNetwork(model.part("person"), settings)
    return Detector(name, network, _proposer(name, model, settings), SceneEstimator(mount), settings)


def localiser(model: Model, first_chain: int = 1) -> Localiser:
    if model.recipe == "paper":
        return PrintedLocaliser(model.part(f"{BEHIND_HOG}/rows"))
    errors = {name: rows["detector"] for name, part in PARTS.items() if (rows := model.part(f"{part}/rows"))}
    return LocaliserThroughTime(errors, first_chain)


def features(model: Model) -> Features:
    return PaperFeatures() if model.recipe == "paper" else DefaultFeatures()


def validator(model: Model, settings: ValidatorSettings | None = None) -> Validator:
    settings = settings or ValidatorSettings()
    if model.recipe == "paper":
        return Validator(features(model), {"hog": PrintedNetwork(model.part(BEHIND_HOG), PAPER_EDGES)}, settings)
    networks = {part: Network(model.part(part), edges) for part, edges in DEFAULT_EDGES.items() if model.part(part)}
    by_detector = {name: networks[part] for name, part in PARTS.items() if part in networks}
    return Validator(features(model), by_detector, settings)


def tracker(
    model: Model, appearance_settings: AppearanceSettings, settings: TrackerSettings, first_id: int = 1
) -> Tracker:
    detection = DetectionProbability(model.part("detection"))
    return Tracker(appearance(model, appearance_settings), detection, settings, first_id)


def appearance(model: Model, settings: AppearanceSettings) -> Appearance:
    part, silhouette = model.part("appearance"), model.part("ism")["silhouette"]
    descriptor = ShapeContexts(model.part("ism")) if model.recipe == "paper" else NetworkCells(part, silhouette)
    return Appearance(part.part("curves"), silhouette, descriptor, settings)


def _proposer(name: str, model: Model, settings: DetectorSettings) -> Proposer:
    if name == "hog":
        return (PrintedHog if model.recipe == "paper" else HogAndNetwork)(model.part("hog")["weights"], settings)
    if model.recipe == "paper":
        raise InputError(f"a model of the paper's recipe is for HOG alone, not for {name}")
    if name == "onnx":
        return OnnxDetector(settings.detector_model)
    if name == "ism":
        return IsmDetector(model, settings)
    return ExternalDetector(settings) if name == "external" else Proposer()
