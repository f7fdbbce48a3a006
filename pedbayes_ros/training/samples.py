"""Localised candidates as labelled samples, and the error model of a row's observation."""

from dataclasses import dataclass

import numpy as np

from pedbayes_ros import recipes
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Model
from pedbayes_ros.datasets.sequence import HEIGHT
from pedbayes_ros.evaluation.figures import central_gaussian
from pedbayes_ros.evaluation.matching import TINY_PX
from pedbayes_ros.training.recording import Recording

LEAST_OF_EACH_KIND = 10
USELESS_SIGMA_PX = 100.0


@dataclass(frozen=True, eq=False)
class Samples:
    features: dict[str, Array]  # NaN where not observed
    is_person: Array
    weights: Array

    @classmethod
    def of(cls, recording: Recording, model: Model, static: bool) -> "Samples":
        """Beside HOG's candidates stand the network's. Each kind is matched with the labels by itself."""
        observer, found = recipes.features(model), dict(recording.localised(model, static))
        tables = [observer.update(localised) for localised in found.values() if len(localised)]
        if not tables:
            raise InputError(f"{recording.sequence.path} gives no candidates to learn from")
        is_bare = np.concatenate([localised.cues.is_bare for localised in found.values()])
        is_person, is_judged = np.zeros((2, len(is_bare)), bool)
        for kind in set(is_bare):
            own = {number: localised[localised.cues.is_bare == kind] for number, localised in found.items()}
            scores = np.concatenate([localised.score for localised in own.values()])
            rows, matching = recording.matched({number: localised.boxes for number, localised in own.items()}, scores)
            is_person[is_bare == kind] = matching.hits
            is_judged[is_bare == kind] = matching.counted & (rows[:, HEIGHT] >= TINY_PX)  # else only hits are left
        # A long sequence shows the same few people for longer, so it counts for less than its length.
        weight = (1000 / max(matching.people, 100)) ** 0.5
        return cls(stack(tables), is_person, np.full(len(is_person), weight))[is_judged]

    @classmethod
    def join(cls, parts: list["Samples"]) -> "Samples":
        joined = cls(
            stack([part.features for part in parts]),
            np.concatenate([part.is_person for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )
        if not joined.has_both_kinds:
            raise InputError(
                f"of {len(joined.is_person)} candidates, {joined.is_person.sum()} match a label; training needs "
                f"{LEAST_OF_EACH_KIND} that do and {LEAST_OF_EACH_KIND} that do not: are these the frames' own labels?"
            )
        return joined

    def __getitem__(self, rows: Array) -> "Samples":
        return Samples({name: c[rows] for name, c in self.features.items()}, self.is_person[rows], self.weights[rows])

    def observed(self, names: tuple[str, ...]) -> Array:
        return np.isfinite(np.column_stack([self.features[name] for name in names])).all(axis=1)

    def having(self, names: tuple[str, ...]) -> "Samples":
        return self[self.observed(names)]

    @property
    def has_both_kinds(self) -> bool:
        return bool(min(self.is_person.sum(), (~self.is_person).sum()) >= LEAST_OF_EACH_KIND)


def stack(tables: list[dict[str, Array]]) -> dict[str, Array]:
    """Tables end to end."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def error_model(errors: list[Array]) -> Array:
    """Bias and sigma (2, 2) of head and feet, from each sequence's errors (N, 2).

    Each sequence's labels have their own convention, so the scatter is taken within each, and the biases are averaged.
    """
    model = np.array([[0, 0], [USELESS_SIGMA_PX] * 2])
    for row in range(2):
        seen = [found[np.isfinite(found[:, row]), row] for found in errors]
        fits = np.array([central_gaussian(found) for found in seen if len(found) >= LEAST_OF_EACH_KIND])
        if len(fits):
            model[:, row] = fits[:, 0].mean(), max(np.sqrt((fits[:, 1] ** 2).mean()), 0.5)
    return model
