"""The general ISM as a detector, trained on Penn-Fudan without every fifth image and judged on those."""

import cv2
import numpy as np

from benchmarks.precision_recall import Curve, plot, result_rows
from pedbayes_ros.core.model import Part
from pedbayes_ros.datasets.masked import read_masked_images
from pedbayes_ros.datasets.sequence import Labels
from pedbayes_ros.detection import hog
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.training.ism import train_ism

MIN_HEIGHT_PX = 130  # of the search. Smaller people are mostly unlabelled here; those who have a label still count
FORMS = {"default": "ISM, ours", "printed": "ISM, as Seemann et al. print it", "original": "the original ISM"}


class Split:
    """Every fifth image, counting from `first`, against the others."""

    def __init__(self, photos, first):
        self.training, self._test = [photo for i, photo in enumerate(photos) if i % 5 != first], photos[first::5]
        rows = [(n, -1, *box) for n, photo in enumerate(self._test) for box in photo.boxes]
        self._labels = Labels.of_boxes(rows, set(range(len(self._test))))

    def curve(self, detect):
        rows = np.vstack([result_rows(n, *detect(photo.image)) for n, photo in enumerate(self._test)])
        return Curve.of(self._labels, rows, range(len(self._test)), self._labels.is_person)

    def curve_of_ism(self, part, form):
        model = GeneralModel(Part(part), form)
        return self.curve(lambda image: model.detect(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), MIN_HEIGHT_PX))


def report_general_model(folder, base, report, out):
    """One split holds only some 85 people, so all five are given. The plots and the training sizes are of the last."""
    photos, rows = read_masked_images(folder), {}
    for first in range(5):
        split = Split(photos, first)
        part = train_ism(split.training)
        methods = {title: split.curve_of_ism(part, form) for form, title in FORMS.items()}
        methods["HOG"] = split.curve(lambda image: hog.detect(image, base.part("hog")["weights"], MIN_HEIGHT_PX))
        for title, curve in methods.items():
            rows.setdefault(title, {})[f"From image {first + 1}"] = float(curve.recall[curve.equal_error])
    report.by_sequence("Recall at equal error, with every fifth image of Penn-Fudan held out", rows)
    sizes = {f"{len(split.training)} images": methods[FORMS["default"]]}
    for count in (50, 10):
        chosen = [split.training[i] for i in np.linspace(0, len(split.training) - 1, count).astype(int)]
        sizes[f"{count} images"] = split.curve_of_ism(train_ism(chosen), "default")
    rows = [(name, float(curve.recall[curve.equal_error])) for name, curve in sizes.items()]
    report.table("The training size", ["", "Recall at equal error"], rows)
    plot(methods, "Penn-Fudan, every fifth image", out / "ism-methods.png")
    plot(sizes, "The ISM's training size", out / "ism-training-size.png")
