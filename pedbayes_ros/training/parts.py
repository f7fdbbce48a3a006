"""Trains each part of a model that the inputs can teach, and records what it learnt from."""

import importlib
from dataclasses import dataclass
from pathlib import Path

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS, Model
from pedbayes_ros.core.version import VERSION
from pedbayes_ros.datasets.masked import read_masked_images
from pedbayes_ros.datasets.sequence import Sequence
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.datasets.stills import open_stills
from pedbayes_ros.training.appearance import sightings_in, train_appearance
from pedbayes_ros.training.default_recipe import train_default
from pedbayes_ros.training.ism import train_ism
from pedbayes_ros.training.paper_recipe import train_paper
from pedbayes_ros.training.recording import Recording
from pedbayes_ros.training.schedule import Schedule


@dataclass(frozen=True)
class Material:
    sequences: list[Sequence]  # teach the edges and the appearance; their `det/` the edges behind other detectors
    masked: list[Path]  # teach the ISM
    stills: list[Path]  # teach the second look and the near network


def train_model(material: Material, base: Model, recipe: str, static: bool, schedule: Schedule) -> Model:
    """The edges come last, as they learn from the networks' outputs."""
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
        model = model.without("near").without(BEHIND_OTHERS)
    if material.stills:
        model = _with_networks(model, material.stills, schedule)
    if material.sequences:
        model = _with_edges(model, material.sequences, static)
        model = _with_appearance(model, material.sequences, base)
    return model


def _with_appearance(model: Model, sequences: list[Sequence], base: Model) -> Model:
    """Only labels with ids, of several people, can teach it."""
    learnt = train_appearance([sightings_in(sequence) for sequence in sequences], model, base.part("appearance/stem"))
    if learnt is model:
        return model
    return learnt.learnt("appearance", ["ImageNet's weights", *(one.name for one in sequences)])


def _with_networks(model: Model, paths: list[Path], schedule: Schedule) -> Model:
    stills = [still for path in paths for still in open_stills(path)]
    if not any(still.people for still in stills):
        raise InputError(f"nobody is labelled in {', '.join(map(str, paths))}: are the labels where the images are?")
    try:
        from pedbayes_ros.training.look.teaching import teach_look
        from pedbayes_ros.training.near.teaching import imagenet_network, teach_near

        for name in ("onnx", "onnxruntime") if schedule.teacher else ():
            importlib.import_module(name)
    except ImportError as error:
        remedy = "pip install torch huggingface_hub safetensors onnx onnxruntime"
        raise InputError(f"learning from stills needs {error.name}: {remedy}") from None
    near = imagenet_network() if schedule.near_steps and model.recipe != "paper" else None
    if schedule.look_rounds:
        look = teach_look(stills, model.part("hog")["weights"], schedule.look_rounds, schedule.checkpoint("look"))
        model = model.with_part("look", look).learnt("look", _names(paths))
    if near:
        arrays = teach_near(near, stills, schedule.near_steps, schedule.checkpoint("near"), schedule.teacher)
        teachers = [f"the maps of {schedule.teacher.name}"] if schedule.teacher else []
        model = model.with_part("near", arrays).learnt("near", ["ImageNet's weights", *teachers, *_names(paths)])
    return model


def _with_edges(model: Model, sequences: list[Sequence], static: bool) -> Model:
    recordings = [Recording.of(sequence, model) for sequence in sequences]
    model = model.learnt(BEHIND_HOG, [f"{r.sequence.name} {min(r.candidates)}:{max(r.candidates)}" for r in recordings])
    if model.recipe == "paper":
        return train_paper(recordings, model, static)
    model = train_default(recordings, model, BEHIND_HOG, static)
    files = [(sequence, file) for sequence in sequences for file in sorted(sequence.path.glob("det/*.txt"))]
    if not files:
        return model
    behind_others = [Recording.of(sequence, model, file) for sequence, file in files]
    model = train_default(behind_others, model, BEHIND_OTHERS, static)
    return model.learnt(BEHIND_OTHERS, [f"{sequence.name}/det/{file.name}" for sequence, file in files])


def _names(paths: list[Path]) -> list[str]:
    paths = [path.resolve() for path in paths]
    return [path.name if path.is_dir() else f"{path.parent.name}/{path.name}" for path in paths]
