"""Klinger et al.'s experiments. Each half of a sequence is judged by a model that was trained on the other half."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB

from benchmarks.common import Report, Table, parser
from pedbayes_ros import recipes
from pedbayes_ros.background.mixture import Background, BackgroundSettings, foreground_shares
from pedbayes_ros.core.model import BEHIND_HOG, Model
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.datasets.sequence import BOX, CONFIDENCE
from pedbayes_ros.datasets.source import open_sequence
from pedbayes_ros.evaluation import figures
from pedbayes_ros.evaluation.matching import match
from pedbayes_ros.evaluation.plots import plot_recall
from pedbayes_ros.training.forests import random_forest
from pedbayes_ros.training.paper_recipe import observation_errors, train_paper, with_paper_edges
from pedbayes_ros.training.recording import Recording
from pedbayes_ros.training.samples import Samples, stack
from pedbayes_ros.validation.edges import PAPER_EDGES
from pedbayes_ros.validation.features import PaperFeatures

REFERENCE_SIGMA_PX = 1.0  # of the labels, in Eq. 8


def unrefined(recording, static):
    """HOG's own boxes, with their share of foreground if the camera is static."""
    background, found = Background(BackgroundSettings()), {}
    for number, frame, candidates in recording.frames("subtracting"):
        mask = background.update(frame.image, candidates.scene) if static else None
        shares = {} if mask is None else {"foreground": foreground_shares(mask, candidates.boxes, frame.image.shape[1])}
        found[number] = candidates.with_cues(**shares).replace(probability=candidates.score)
    return Table(recording.labels, found)


def rivals(training, test, base):
    """Each classifier's probability for the test half's candidates, from the same observations and without flow."""
    known, unknown = (
        stack([PaperFeatures().update(found) for found in table.found.values()]) for table in (training, test)
    )
    matching = training.matching()
    samples = Samples(known, matching.hits, np.ones(len(matching.hits)))[matching.counted]
    names = [name for edge in PAPER_EDGES.values() for name in edge.features if np.isfinite(known[name]).any()]
    x, new = (np.column_stack([features[name] for name in names]) for features in (samples.features, unknown))
    x, new, y = (
        np.nan_to_num(x, nan=0.25),
        np.nan_to_num(new, nan=0.25),
        samples.is_person,
    )  # before the background settles
    false, true = (
        GaussianMixture(3, random_state=0).fit(x[y == v]).score_samples(new) + np.log((y == v).sum()) for v in (0, 1)
    )
    scores, best = x[:, 0], np.argsort(-x[:, 0])
    threshold = scores[best][(np.cumsum(y[best]) / (matching.people + np.cumsum(~y[best]))).argmax()]
    validator = recipes.validator(with_paper_edges(base, samples))
    return {
        "threshold": 1 / (1 + np.exp(threshold - new[:, 0])),
        "Naive Bayes": GaussianNB().fit(x, y).predict_proba(new)[:, 1],
        "Gaussian mixture": np.exp(true - np.logaddexp(true, false)),
        "one forest": random_forest(x, y).predict_proba(new)[:, 1],
        "network": np.concatenate([validator.update(found).probability for found in test.found.values()]),
    }


def experiments(sequence, static, report, out):
    base = Model(load_model().arrays, {"recipe": "paper"}).with_part("behind_others", {})
    recording = Recording.of(sequence, base)
    labels, frames = recording.labels, [n for n in recording.candidates if recording.labels.covers(n)]
    halves = [recording.only(part) for part in (frames[: len(frames) // 2], frames[len(frames) // 2 :])]
    plain, results = [unrefined(half, static) for half in halves], {}
    for own, other in ((0, 1), (1, 0)):
        rows = plain[own].rows
        for name, probability in rivals(plain[other], plain[own], base).items():
            results.setdefault(name, []).append(np.column_stack([rows[:, :CONFIDENCE], probability, rows[:, 7:]]))
        model = train_paper([halves[other]], base, static)
        validator = recipes.validator(model)
        scored = {number: validator.update(found) for number, found in halves[own].localised(model, static)}
        results.setdefault("network and flow", []).append(Table(labels, scored).rows)
    results = {name: np.vstack(parts) for name, parts in results.items()}

    decided = {"all candidates": results["threshold"]} | {n: r[r[:, CONFIDENCE] > 0.5] for n, r in results.items()}
    found = [(name, figures.recognition(match(labels, rows, frames))) for name, rows in decided.items()]
    cells = [[name, f["q"], f["recall"], f"{f['fppi']:.2f}"] for name, f in found]
    report.table(f"{sequence.name}: recognition", ["", "Q", "Recall", "False positives a frame"], cells)
    curves = {name: (rows[:, CONFIDENCE], match(labels, rows, frames)) for name, rows in results.items()}
    plot_recall(curves, sequence.name, out / f"{sequence.name}-recall.png")

    final, matching = results["network and flow"], curves["network and flow"][1]
    observed = observation_errors(recording)
    errors = {"HOG": observed["detector"], "Interest points": observed["flow"]}
    errors["Inferred"] = figures.row_errors(final[matching.hits, BOX], labels.rows[matching.truth[matching.hits], BOX])
    report.table(
        f"{sequence.name}: rows", ["", "Observed, %", "Mean, %", "Mean, px", "Sigma, px", "y_d"], row_table(errors)
    )
    plot_histograms(errors, out / f"{sequence.name}-rows.png")
    plot_positions(model, list(scored.values()), out / f"{sequence.name}-positions.png")


def row_table(errors):
    """Tables 1 and 2, for a person 96 px tall, with Eq. 7-8."""
    for source, table in errors.items():
        for part, values in zip(("head", "feet"), table.T, strict=True):
            if (seen := np.isfinite(values)).any():
                mean, sigma = figures.central_gaussian(values[seen])
                y_d = f"{mean / np.hypot(sigma, REFERENCE_SIGMA_PX):.2f}"
                yield f"{source}, {part}", 100 * seen.mean(), 100 * mean / figures.STANDARD_HEIGHT_PX, mean, sigma, y_d


def plot_histograms(errors, path):
    """Fig. 4."""
    figure, px = Figure(figsize=(9, 4.5), tight_layout=True), np.linspace(-25, 25, 51)
    for column, (source, table) in zip(figure.subplots(2, 3, sharex=True).T, errors.items(), strict=True):
        for axes, part, values in zip(column, ("head", "feet"), table.T, strict=True):
            axes.set(title=f"{source}, {part}", xlabel="error, px")
            if len(values := values[np.isfinite(values)]) > 2:
                mean, sigma = figures.central_gaussian(values)
                axes.hist(values, px, density=True)
                axes.plot(px, np.exp(-(((px - mean) / sigma) ** 2) / 2) / sigma / np.sqrt(2 * np.pi))
    figure.savefig(path, dpi=90)


def plot_positions(model, scored, path):
    """Fig. 2: the rectangle edge's posterior, at the middle of each candidate of the half that it has not seen."""
    left, top, width, height = np.vstack([found.boxes for found in scored]).T
    ratio = np.concatenate([found.evidence["rectangle"] for found in scored if len(found)])
    posterior, size = 1 / (1 + np.exp(-ratio - model.part(BEHIND_HOG)["prior_log_odds"])), scored[0].scene.view.size
    figure, order = Figure(figsize=(6, 4), tight_layout=True), np.argsort(posterior)
    axes = figure.subplots()
    dots = axes.scatter(
        (left + width / 2)[order], (top + height / 2)[order], 6, posterior[order], cmap="coolwarm", vmin=0, vmax=1
    )
    axes.set(xlim=(0, size[0]), ylim=(size[1], 0), xlabel="column", ylabel="row", aspect="equal")
    figure.colorbar(dots, label="P(person | rectangle)")
    figure.savefig(path, dpi=100)


def main():
    options = parser(__doc__)
    options.add_argument(
        "--moving", type=Path, nargs="*", help="labelled sequences from a moving camera, such as Bahnhof"
    )
    options.add_argument("--static", type=Path, nargs="*", help="and from a static one, such as ThreePastShop")
    arguments = options.parse_args()
    chosen = [(path, False) for path in arguments.moving or []] + [(path, True) for path in arguments.static or []]
    ours = [(arguments.data / "sequences/ETH-Sunnyday", False), (arguments.data / "sequences/PETS09-S2L1", True)]
    report = Report(arguments.out / "paper.md")
    for path, static in chosen or ours:
        experiments(open_sequence(path), static, report, arguments.out)


if __name__ == "__main__":
    main()
