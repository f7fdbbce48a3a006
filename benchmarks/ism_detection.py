"""The general ISM as a detector, trained on Penn-Fudan without every fifth image and judged on those."""

import cv2
import numpy as np

from benchmarks.precision_recall import Curve, plot, result_rows
from pedbayes_ros.datasets.masked import read_masked_images
from pedbayes_ros.datasets.sequence import Labels
from pedbayes_ros.detection.proposers import ExhaustiveHog
from pedbayes_ros.geometry.view import View
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.model import Part
from pedbayes_ros.scene import Frame, Scene
from pedbayes_ros.training.ism import train_ism

MIN_HEIGHT_PX = 130  # of the search. Smaller people are mostly unlabelled here; those who have a label still count
FORMS = {"default": "ISM, ours", "printed": "ISM, as Seemann et al. print it", "original": "the original ISM"}


def report_general_model(folder, base, report, out):
    photos = read_masked_images(folder)
    training, test = [photo for i, photo in enumerate(photos) if i % 5 != 4], photos[4::5]
    labels = Labels.of_boxes(
        [(n, -1, *box) for n, photo in enumerate(test) for box in photo.boxes], set(range(len(test)))
    )

    def curve(detect):
        rows = np.vstack([result_rows(n, *detect(photo.image)) for n, photo in enumerate(test)])
        return Curve.of(labels, rows, range(len(test)), labels.is_person)

    def curve_of_ism(part, form):
        model = GeneralModel(Part(part), form)
        return curve(lambda image: model.detect(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), MIN_HEIGHT_PX))

    part, hog = train_ism(training), ExhaustiveHog(base.part("hog")["weights"], MIN_HEIGHT_PX)
    methods = {title: curve_of_ism(part, form) for form, title in FORMS.items()}
    methods["HOG"] = curve(lambda image: hog.update(Frame(image, Scene(View(image.shape[1::-1]))), np.zeros((0, 4))))
    sizes = {f"{len(training)} images": methods[FORMS["default"]]}
    for count in (50, 10):
        chosen = [training[i] for i in np.linspace(0, len(training) - 1, count).astype(int)]
        sizes[f"{count} images"] = curve_of_ism(train_ism(chosen), "default")
    rows = [(name, float(c.recall[c.equal_error])) for name, c in (methods | sizes).items()]
    report.table(f"Penn-Fudan, {len(labels.rows)} people held out", ["", "Recall at equal error"], rows)
    plot(methods, "Penn-Fudan, every fifth image", out / "ism-methods.png")
    plot(sizes, "The ISM's training size", out / "ism-training-size.png")
