"""Trains each part of a model that the inputs can teach, and records what it learnt from."""

from pathlib import Path

from pedbayes_ros import __version__
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS, Model
from pedbayes_ros.datasets.masked import read_masked_images
from pedbayes_ros.datasets.sequence import Sequence
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.training.default_recipe import train_default
from pedbayes_ros.training.ism import train_ism
from pedbayes_ros.training.paper_recipe import train_paper
from pedbayes_ros.training.recording import Recording


def train_model(sequences: list[Sequence], masked: list[Path], base: Model, recipe: str, static: bool) -> Model:
    """Files in a sequence's `det/` teach the network that stands behind detectors other than HOG."""
    if recipe == "paper" and not sequences:
        raise InputError("the paper's recipe needs a labelled sequence")
    for sequence in sequences:
        read_labels(sequence)  # fail before the long work, not after it
    model = Model(base.arrays, base.record | {"recipe": recipe})
    trained_on = dict(base.record.get("trained_on", {}))
    if masked:
        model = model.with_part("ism", train_ism([photo for path in masked for photo in read_masked_images(path)]))
        trained_on["ism"] = [path.resolve().name for path in masked]
    if sequences:
        recordings = [Recording.of(sequence, model) for sequence in sequences]
        trained_on[BEHIND_HOG] = [_described(recording) for recording in recordings]
        if recipe == "paper":
            model = train_paper(recordings, model.with_part(BEHIND_OTHERS, {}), static)
            trained_on.pop(BEHIND_OTHERS, None)
        else:
            model = train_default(recordings, model, BEHIND_HOG, static)
    files = [(sequence, file) for sequence in sequences for file in sorted(sequence.path.glob("det/*.txt"))]
    if files and recipe != "paper":
        recordings = [Recording.of(sequence, model, file) for sequence, file in files]
        model = train_default(recordings, model, BEHIND_OTHERS, static)
        trained_on[BEHIND_OTHERS] = [f"{sequence.name}/det/{file.name}" for sequence, file in files]
    settings = {"camera": "static" if static else "moving", "release": __version__}
    return Model(model.arrays, model.record | settings | {"trained_on": trained_on})


def _described(recording: Recording) -> str:
    return f"{recording.sequence.name} {min(recording.candidates)}:{max(recording.candidates)}"
