"""Trains each part of a model that the inputs can teach, and records what it learnt from."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_NETWORK, BEHIND_OTHERS, Model
from pedbayes_ros.core.version import VERSION
from pedbayes_ros.datasets.masked import read_masked_images
from pedbayes_ros.datasets.sequence import Sequence
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.datasets.stills import open_stills
from pedbayes_ros.training.appearance import sightings_in, train_appearance
from pedbayes_ros.training.default_recipe import ism_line, train_default
from pedbayes_ros.training.detection_curve import detection_curve
from pedbayes_ros.training.ism import train_ism
from pedbayes_ros.training.paper_recipe import train_paper
from pedbayes_ros.training.recording import Recording


@dataclass(frozen=True)
class Material:
    sequences: list[Sequence]  # teach the edges and the appearance; their `det/` the edges behind other detectors
    masked: list[Path]  # teach the ISM
    stills: list[Path]  # teach the person network


@dataclass(frozen=True)
class Schedule:
    """Of the person network."""

    steps: int | None = None  # by default, its recipe's. With 0, the base model's network is kept
    is_afresh: bool = False  # from ImageNet's weights, and not from the base model's
    checkpoints: Path | None = None  # a folder


def train_model(material: Material, base: Model, recipe: str, static: bool, schedule: Schedule) -> Model:
    """The edges come last, as they learn from the network's outputs."""
    if recipe == "paper" and not material.sequences:
        raise InputError("the paper's recipe needs a labelled sequence")
    for sequence in material.sequences:
        read_labels(sequence)  # fail before the long work, not after it
    settings = {"recipe": recipe, "camera": "static" if static else "moving", "release": VERSION}
    model = Model(base.arrays, base.record | settings)
    if material.masked:
        photos = [photo for path in material.masked for photo in read_masked_images(path)]
        model = model.with_part("ism", train_ism(photos)).learnt("ism", _names(material.masked))
    if recipe == "paper":
        model = model.without(BEHIND_NETWORK).without(BEHIND_OTHERS).without("behind_ism")
    if material.stills and schedule.steps != 0:
        model = _with_network(model, material.stills, schedule)
    if material.sequences:
        model = _with_edges(model, material.sequences, static)
        model = _with_appearance(model, material.sequences)
    return model


def _with_appearance(model: Model, sequences: list[Sequence]) -> Model:
    """Only labels with ids, of several people, can teach it."""
    learnt = train_appearance([sightings_in(sequence) for sequence in sequences], model)
    if learnt is model:
        return model
    return learnt.learnt("appearance", [one.name for one in sequences])


def _with_network(model: Model, paths: list[Path], schedule: Schedule) -> Model:
    stills = [still for path in paths for still in open_stills(path)]
    if not any(still.people for still in stills):
        raise InputError(f"nobody is labelled in {', '.join(map(str, paths))}: are the labels where the images are?")
    try:
        from pedbayes_ros.training.person.lessons import BACKBONE, TEACHER, Adaptation, FromImageNet
        from pedbayes_ros.training.person.loop import train_network
    except ImportError as error:
        raise InputError(f"learning from stills needs {error.name}: pip install torch") from None
    lesson = FromImageNet() if schedule.is_afresh else Adaptation(model.part("person"))
    checkpoint = schedule.checkpoints and schedule.checkpoints / "person.pt"
    arrays = train_network(lesson, stills, schedule.steps or lesson.steps, checkpoint)
    before = [BACKBONE, TEACHER] if schedule.is_afresh else model.trained_on["person"]
    return model.with_part("person", arrays).learnt("person", [*before, *_names(paths)])


def _with_edges(model: Model, sequences: list[Sequence], static: bool) -> Model:
    recordings = [Recording.of(sequence, model, "hog") for sequence in sequences]
    names = [f"{one.sequence.name} {min(one.candidates)}:{max(one.candidates)}" for one in recordings]
    if model.recipe == "paper":
        return train_paper(recordings, model, static).learnt(BEHIND_HOG, names)
    model = train_default(recordings, model, BEHIND_HOG, static).learnt(BEHIND_HOG, names)
    recordings = [Recording.of(sequence, model) for sequence in sequences]
    with contextlib.suppress(InputError):  # the labels fit, so the network has made too few mistakes to learn from
        model = train_default(recordings, model, BEHIND_NETWORK, static).learnt(BEHIND_NETWORK, names)
    if curve := detection_curve(recordings, model):
        model = model.with_part("detection", curve).learnt("detection", names)
    if (line := ism_line(recordings, model)) is not None:
        model = model.with_part("behind_ism", {"line": line}).learnt("behind_ism", names)
    files = [(sequence, file) for sequence in sequences for file in sorted(sequence.path.glob("det/*.txt"))]
    if not files:
        return model
    behind_others = [Recording.of(sequence, model, file) for sequence, file in files]
    model = train_default(behind_others, model, BEHIND_OTHERS, static)
    return model.learnt(BEHIND_OTHERS, [f"{sequence.name}/det/{file.name}" for sequence, file in files])


def _names(paths: list[Path]) -> list[str]:
    paths = [path.resolve() for path in paths]
    return [path.name if path.is_dir() else f"{path.parent.name}/{path.name}" for path in paths]
