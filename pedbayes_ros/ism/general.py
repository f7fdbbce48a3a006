"""The general model of a pedestrian, as a detector and as the parent of instance models."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Part
from pedbayes_ros.ism import features
from pedbayes_ros.ism.codebook import Codebook, Matches
from pedbayes_ros.ism.occurrences import Hypothesis, Occurrences
from pedbayes_ros.ism.segmentation import PATCH_PX, Segmentation, segment, verify

HEIGHT_STEP = 1.2
CELL = 0.04  # of the voting grid, as a share of the height
MOST_HYPOTHESES = 80
MEAN_SHIFT_STEPS = 3
ASPECT = 0.39
MDL_CELL_PX = 4
THINNING = 3  # of the model that segments a known box: a third of the work, and as good
# Ours, which also weighs each entry by its rarity in clutter and damps each feature; Seemann's; Leibe and Schiele's.
FORMS = ("default", "printed", "original")


class GeneralModel:
    def __init__(self, part: Part, form: str = "default", thinning: int = 1) -> None:
        """With `thinning`, one training feature in that many votes."""
        self._codebook = Codebook(*(part[name].astype(np.float32) for name in ("mean", "whitening", "codebook")))
        entries, places, packed = (part[name][::thinning] for name in ("entries", "places", "patches"))
        codebook_size = len(part["codebook"])
        tables_agree = len(entries) == len(places) == len(packed) and len(part["rarity"]) == codebook_size
        if not tables_agree or entries.max() >= codebook_size:
            raise InputError("the model is damaged: the ISM's tables do not fit together")
        self.patches = np.unpackbits(packed, axis=1, count=PATCH_PX**2).reshape(-1, PATCH_PX, PATCH_PX)
        self.rarity = part["rarity"].astype(np.float32)

        weights = part["probabilities"][::thinning].astype(np.float32)
        self.occurrences = Occurrences.of(entries, weights, places, places[:, :0]).joint()
        if form == "original":
            self.occurrences = self.occurrences.as_original()
        elif form == "default":
            self.occurrences = self.occurrences.weighted(self.rarity)
        self._is_damped, self._typical_score = form == "default", float(part["typical_scores"][FORMS.index(form)])

    def match(
        self, grey: Array, octaves: int = features.BODY_OCTAVES, reach_px: float = features.BODY_REACH_PX
    ) -> Matches:
        """By default, for a region around one box."""
        return self._codebook.match(features.extract(grey, octaves, reach_px))

    def hypothesis(self, matches: Matches, start: tuple[float, float, float], steps: int = 0) -> Hypothesis:
        found = self.occurrences.climb(matches, start, steps)
        return found.damped() if self._is_damped else found

    def segment(self, hypothesis: Hypothesis, matches: Matches, cell_px: float, size: tuple[int, int]) -> Segmentation:
        return segment(hypothesis, matches, self.occurrences.source, self.patches, cell_px, size)

    def detect(self, grey: Array, min_height_px: float) -> tuple[Array, Array]:
        """Boxes, and the savings that MDL gives them."""
        zoom = 0.85 * features.BODY_PX / min_height_px
        size = max(round(grey.shape[1] * zoom), 1), max(round(grey.shape[0] * zoom), 1)
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
        doublings = int(np.ceil(np.log2(max(size[1] / features.BODY_PX, 1))))  # up to the tallest who fit
        matches = self.match(grey, features.BODY_OCTAVES + doublings, np.inf)
        hypotheses = [self.hypothesis(matches, start, MEAN_SHIFT_STEPS) for start in self._starts(matches, size)]
        segmentations = [self.segment(hypothesis, matches, MDL_CELL_PX, size) for hypothesis in hypotheses]
        taken = verify(segmentations, [(hypothesis.score / self._typical_score) ** 2 for hypothesis in hypotheses])
        found = np.array([(*hypotheses[i].at, saving) for i, saving in taken]).reshape(-1, 4)
        return around(found[:, :2], found[:, 2:3] * (ASPECT, 1)) / zoom, found[:, 3]

    def _starts(self, matches: Matches, size: tuple[int, int]) -> list[tuple[float, float, float]]:
        """The strongest local maxima of the binned votes."""
        peaks = []
        height = 0.9 * features.BODY_PX
        while height < 1.1 * size[1]:
            cell = CELL * height
            votes = self.occurrences.vote(matches, (height / HEIGHT_STEP**0.5, height * HEIGHT_STEP**0.5), cell, size)
            votes = cv2.GaussianBlur(votes, (3, 3), 0)
            rows, columns = np.nonzero((votes >= cv2.dilate(votes, np.ones((7, 5)))) & (votes > 0))
            peaks += [
                (votes[r, c], (c + 0.5) * cell, (r + 0.5) * cell, height) for r, c in zip(rows, columns, strict=True)
            ]
            height *= HEIGHT_STEP
        return [peak[1:] for peak in sorted(peaks, reverse=True)[:MOST_HYPOTHESES]]
