"""The default recipe with one sequence left out, for each sequence. Every figure of the default model comes from these.

The two networks and the general ISM are the default model's own: they have seen stills, and none of the sequences.
"""

import hashlib
from functools import cache, cached_property
from pathlib import Path

import pedbayes_ros
from benchmarks.common import detections_of, sequences_in
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_OTHERS
from pedbayes_ros.core.model_file import load_model, model_bytes
from pedbayes_ros.training.appearance import sightings_in, train_appearance
from pedbayes_ros.training.default_recipe import train_default
from pedbayes_ros.training.recording import Recording

LEARNING_CODE = ("core", "intake", "scene", "detection", "localisation", "validation", "appearance", "training")
_load = cache(load_model)


def town_of(name):
    """Sequences of one town and camera, such as TUD-Campus and TUD-Stadtmitte, are left out together."""
    return name.partition("-")[0]


class HeldOut:
    def __init__(self, data, out):
        self.sequences = sequences_in(data)
        self.base = load_model().with_part(BEHIND_HOG, {}).with_part(BEHIND_OTHERS, {})
        self._stem, self.base = self.base.part("appearance/stem"), self.base.with_part("appearance", {})
        package = Path(pedbayes_ros.__file__).parent
        files = [file for name in LEARNING_CODE for file in sorted((package / name).rglob("*.py"))]
        content = b"".join(file.read_bytes() for file in files) + str(list(self.sequences)).encode()
        content += b"".join(array.tobytes() for _, array in sorted(self.base.arrays.items()))
        self._cache = out / "models" / hashlib.sha256(content).hexdigest()[:12]

    @cached_property
    def recordings(self):
        """By source of boxes, and then by sequence."""
        found = {"hog": {name: Recording.of(sequence, self.base) for name, sequence in self.sequences.items()}}
        for name, sequence in self.sequences.items():
            for source in sorted(file.stem for file in sequence.path.glob("det/*.txt")):
                found.setdefault(source, {})[name] = Recording.of(sequence, self.base, detections_of(sequence, source))
        return found

    @cached_property
    def sightings(self):
        return {name: sightings_in(sequence) for name, sequence in self.sequences.items()}

    def training_set(self, name, network):
        sources = [source for source in self.recordings if (source == "hog") == (network == BEHIND_HOG)]
        return [
            r for source in sources for other, r in self.recordings[source].items() if town_of(other) != town_of(name)
        ]

    def model(self, name):
        path = self._cache / f"without-{town_of(name)}.npz"
        if not path.exists():
            model = self.base
            for network in (BEHIND_HOG, BEHIND_OTHERS):
                model = train_default(self.training_set(name, network), model, network, static=False)
            others = [found for other, found in self.sightings.items() if town_of(other) != town_of(name)]
            model = train_appearance(others, model, self._stem)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(model_bytes(model))
        return _load(path)
