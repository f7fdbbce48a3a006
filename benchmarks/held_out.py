"""The default recipe with one sequence left out, for each sequence. Every figure of the default model comes from these.

The person network and the general ISM are the default model's own: they have seen stills, and none of the sequences.
"""

import hashlib
from functools import cache, cached_property
from pathlib import Path

import pedbayes_ros
from benchmarks.common import OWN_DETECTORS, detections_of, sequences_in
from pedbayes_ros.core.model import BEHIND_HOG, BEHIND_NETWORK, BEHIND_OTHERS
from pedbayes_ros.core.model_file import load_model, model_bytes
from pedbayes_ros.training.appearance import sightings_in, train_appearance
from pedbayes_ros.training.default_recipe import train_default
from pedbayes_ros.training.detection_curve import detection_curve
from pedbayes_ros.training.recording import Recording

LEARNING_CODE = ("core", "intake", "scene", "detection", "localisation", "validation", "appearance", "training")
NETWORKS = (BEHIND_NETWORK, BEHIND_HOG, BEHIND_OTHERS)
_load = cache(load_model)


def town_of(name):
    """Sequences of one town and camera, such as TUD-Campus and TUD-Stadtmitte, are left out together."""
    return name.partition("-")[0]


def network_behind(source):
    return {"network": BEHIND_NETWORK, "hog": BEHIND_HOG}.get(source, BEHIND_OTHERS)


class HeldOut:
    def __init__(self, data, out):
        self.sequences = sequences_in(data)
        self.base, self._recordings = load_model(), {}
        for network in NETWORKS:
            self.base = self.base.with_part(network, {})
        self.base = self.base.with_part("appearance", {})
        package = Path(pedbayes_ros.__file__).parent
        files = [file for name in LEARNING_CODE for file in sorted((package / name).rglob("*.py"))]
        content = b"".join(file.read_bytes() for file in files) + str(list(self.sequences)).encode()
        content += b"".join(array.tobytes() for _, array in sorted(self.base.arrays.items()))
        self._cache = out / "models" / hashlib.sha256(content).hexdigest()[:12]

    def sources(self, network):
        files = {file.stem for sequence in self.sequences.values() for file in sequence.path.glob("det/*.txt")}
        return [source for source in (*OWN_DETECTORS, *sorted(files)) if network_behind(source) == network]

    def recordings(self, source):
        """By sequence, of those that have boxes from that source."""
        if source not in self._recordings:
            files = {name: detections_of(sequence, source) for name, sequence in self.sequences.items()}
            self._recordings[source] = {
                name: Recording.of(self.sequences[name], self.base, file or source)
                for name, file in files.items()
                if file is None or file.exists()
            }
        return self._recordings[source]

    @cached_property
    def sightings(self):
        return {name: sightings_in(sequence) for name, sequence in self.sequences.items()}

    def training_set(self, name, network):
        found = (pair for source in self.sources(network) for pair in self.recordings(source).items())
        return [recording for other, recording in found if town_of(other) != town_of(name)]

    def model(self, name):
        path = self._cache / f"without-{town_of(name)}.npz"
        if not path.exists():
            model = self.base
            for network in NETWORKS:
                model = train_default(self.training_set(name, network), model, network, static=False)
            others = [found for other, found in self.sightings.items() if town_of(other) != town_of(name)]
            model = train_appearance(others, model)
            model = model.with_part("detection", detection_curve(self.training_set(name, BEHIND_NETWORK), model))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(model_bytes(model))
        return _load(path)
