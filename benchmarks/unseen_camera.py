"""Recognition, calibration, rows and metres on each sequence, with the model that has not seen it."""

import numpy as np

from benchmarks.ablation import report_ablation
from benchmarks.close_range import report_close_range
from benchmarks.common import Report, Table, parser, run
from benchmarks.held_out import HeldOut
from pedbayes_ros.datasets.sequence import BOX, CONFIDENCE, HEIGHT, XYZ
from pedbayes_ros.evaluation import figures
from pedbayes_ros.evaluation.matching import to_find
from pedbayes_ros.output.obstacles import CHI2_95
from pedbayes_ros.output.records import records

SURVEYED_MOUNTS = {"PETS09-S2L1": {"camera_height_m": 7.066, "camera_pitch_rad": 0.2877, "camera_roll_rad": 0.054}}
PARTS = {
    "table": ("network", "hog", "yolox"),
    "close-range": ("network",),
    "ablation": (),
}  # with the runs that each needs


def plain(result):
    """The detector's own boxes, ranked by its own score."""
    found = result["candidates"].found
    own = {n: f[f.cues.is_bare] if f.scene.detector == "hog" else f for n, f in found.items()}
    return Table(result["candidates"].labels, {n: f.replace(probability=f.score) for n, f in own.items()})


def scatter(result):
    """The mean of the head's and the feet's sigma, before and after refinement, on the people matched both times."""
    tables = plain(result), result["validated"]
    matchings = [table.matching() for table in tables]
    both = np.intersect1d(*(matching.truth[matching.hits] for matching in matchings))
    for table, matching in zip(tables, matchings, strict=True):
        kept = np.isin(matching.truth, both)
        errors = figures.row_errors(table.rows[kept, BOX], table.labels.rows[matching.truth[kept], BOX])
        yield [figures.central_gaussian(column)[1] for column in errors.T]


def recall_of_small(table):
    matching, labels = table.matching(), table.labels
    small = np.flatnonzero(to_find(labels) & (labels.rows[:, HEIGHT] < 60))
    return 100 * np.isin(small, matching.truth).mean() if len(small) > 30 else None


def position_row(table):
    matching, found = table.matching(), table.figures()
    true = figures.true_positions(table.labels.rows[matching.truth[matching.hits]], table.labels.positions)
    covariances = [record["position_covariance"] for frame in table.found.values() for record in records(frame)]
    covariances, miss = (
        np.reshape(covariances, (-1, 3, 3))[matching.hits, ::2, ::2],
        (table.rows[matching.hits, XYZ] - true)[:, ::2],
    )
    chi2 = (miss * np.linalg.solve(covariances, miss[..., None])[..., 0]).sum(axis=1)
    return found["position_median_pct"], found["position_p95_pct"], 100 * (chi2 <= CHI2_95).mean()


def report_source(source, results, report):
    validated, scored = (
        {name: result[kind].figures() for name, result in results.items()} for kind in ("validated", "scored")
    )
    own = {name: plain(result) for name, result in results.items()}
    rows = {
        "Q": {name: found["q"] for name, found in validated.items()},
        "Q of the best plain threshold": {
            n: figures.best_q(t.rows[:, CONFIDENCE], t.matching()) for n, t in own.items()
        },
        "Recall": {name: found["recall"] for name, found in validated.items()},
        "Recall at 48 to 60 px": {
            n: r for n, result in results.items() if (r := recall_of_small(result["validated"])) is not None
        },
    }
    sigmas = {name: list(scatter(result)) for name, result in results.items()}
    for row, part in enumerate(("Head", "Feet")):
        for stage, when in enumerate(("unrefined", "refined")):
            rows[f"{part} scatter, px, {when}"] = {name: found[stage][row] for name, found in sigmas.items()}
    report.by_sequence(f"Behind {source}", rows)
    rows = {"False positives a frame": {name: found["fppi"] for name, found in validated.items()}}
    rows["Calibration error"] = {name: found["calibration_error"] for name, found in scored.items()}
    report.by_sequence(f"Behind {source}, continued", rows, 3)


def main():
    options = parser(__doc__)
    options.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = options.parse_args()
    held_out, parts = HeldOut(arguments.data, arguments.out), arguments.parts
    report = Report(arguments.out / f"unseen_camera-{'-'.join(parts)}.md")

    def run_on(name, source, **settings):
        return run(held_out.sequences[name], held_out.model(name), source, ism_regions_per_s=0, **settings)

    sources = {source for part in parts for source in PARTS[part]}
    results = {source: {name: run_on(name, source) for name in held_out.sequences} for source in sorted(sources)}
    if "table" in parts:
        runs = {}
        for source, by_name in results.items():
            report_source(source, by_name, report)
            runs |= {(name, source, "no"): result["validated"] for name, result in by_name.items()}
        runs |= {
            (name, "network", "yes"): run_on(name, "network", **mount)["validated"]
            for name, mount in SURVEYED_MOUNTS.items()
        }
        rows = [
            (*key, *position_row(table)) for key, table in sorted(runs.items()) if table.labels.positions is not None
        ]
        report.table(
            "Position",
            ["", "Detector", "Mount given", "Median, %", "95th percentile, %", "In the 95% ellipse, %"],
            rows,
        )
    if "close-range" in parts:
        report_close_range(held_out, {name: result["validated"] for name, result in results["network"].items()}, report)
    if "ablation" in parts:
        for source in ("network", "yolox"):
            report_ablation(held_out, source, report)


if __name__ == "__main__":
    main()
