"""Learns to tell people apart from the tracks in labelled sequences: the ISM's codebook, the curves and the margin."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.linalg import eigh
from sklearn.linear_model import LogisticRegression

from pedbayes_ros.appearance.appearance import Appearance, AppearanceSettings, colour_inputs
from pedbayes_ros.appearance.descriptors import LAYERS, Descriptor, NetworkCells, ShapeContexts
from pedbayes_ros.appearance.likeness import Likeness
from pedbayes_ros.appearance.visibility import uncovered_shares
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, centres, clip, share_in_picture
from pedbayes_ros.core.model import Model, Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.datasets.sequence import BOX, HEIGHT, ID, Sequence, rows_by_frame
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.evaluation.matching import MIN_HEIGHT_PX
from pedbayes_ros.ism.codebook import Codebook
from pedbayes_ros.ism.instance import BODY, under
from pedbayes_ros.ism.occurrences import places
from pedbayes_ros.training.ism import clustered

PERIOD_S, MOST_SIGHTINGS = 0.4, 30  # of one person
LEAST_PEOPLE = 5  # in all, to learn anything
CROP_SHARES = (0.86, 1.3)  # of a sighting's surroundings, in body heights
BOX_JITTER = 0.035  # of the height: a detector's boxes are rougher than labels
DIMENSIONS, RIDGE, ENTRIES, CLUSTERED = 32, 0.03, 16, 4000
PAIRS, RIVALS = 400, 6  # of views from a sequence; other people who are tried for each of a person's own views
CLEAR_SHARE = 0.8  # of a body, to teach the descriptors
GAPS_S = (0.8, 6.0)  # from what has been learnt of somebody to a view that is held against it
STRANGERS_FOLLOWED = 0.002  # the share of them that may pass the margin. Several are in view at once
COLOUR = slice(4, 6)  # of the curves' inputs
UNLIMITED = AppearanceSettings(ism_regions_per_s=10_000)
# Each sequence is also shown as other cameras would: grey, dim, and from further off.
CAMERAS = ((False, 1.0, 1.0), (True, 1.0, 1.0), (False, 0.3, 1.0), (False, 1.0, 0.5))


@dataclass(frozen=True, eq=False)
class Sighting:
    person: int
    time_s: float
    picture: Pyramid  # of its surroundings
    box: Array
    others: Array

    def through(self, is_grey: bool, brightness: float, zoom: float) -> "Sighting":
        zoom = max(zoom, MIN_HEIGHT_PX / self.box[3]) if zoom < 1 else zoom
        image = cv2.resize(self.picture.octave(1), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR) if is_grey else image
        picture = Pyramid(cv2.convertScaleAbs(image, alpha=brightness))
        return replace(self, picture=picture, box=zoom * self.box, others=zoom * self.others)


def sightings_in(sequence: Sequence) -> list[Sighting]:
    """Empty if the labels have no ids."""
    labels, rng = read_labels(sequence), np.random.default_rng(0)
    people = labels.rows[labels.is_person & (labels.rows[:, ID] > 0)]
    by_frame, found, last_s = rows_by_frame(people), list[Sighting](), -np.inf
    for shot in sequence.shots():
        if shot.number not in by_frame or shot.stamp_ns / 1e9 - last_s < PERIOD_S:
            continue
        rows, image, last_s = people[by_frame[shot.number]], shot.read(), shot.stamp_ns / 1e9
        picture = Pyramid(image)
        is_shown = (rows[:, HEIGHT] >= MIN_HEIGHT_PX) & (share_in_picture(rows[:, BOX], picture.size) > 0.5)
        for i in np.flatnonzero(is_shown):
            if sum(one.person == rows[i, ID] for one in found) < MOST_SIGHTINGS:
                found.append(_cut_out(picture, rows[i], np.delete(rows, i, 0)[:, BOX], last_s, rng))
    return found


def train_appearance(sequences: list[list[Sighting]], model: Model) -> Model:
    """`model` as it is, if they show too few people, or nobody for long enough."""
    sequences = [sightings for sightings in sequences if len({one.person for one in sightings}) > 1]
    person, silhouette = model.part("person"), model.part("ism")["silhouette"]
    arrays = Part({f"stem/{kind}{i}": person[f"{kind}{i}"] for kind in ("kernel", "bias") for i in range(LAYERS)})
    arrays["stem/wiring"] = person["wiring"][:LAYERS]
    has_enough = sum(len({one.person for one in sightings}) for sightings in sequences) >= LEAST_PEOPLE
    if not has_enough or not (codebook := _codebook(sequences, NetworkCells(arrays, silhouette), silhouette)):
        return model
    arrays.update(codebook)
    shown = [[one.through(*camera) for one in sightings] for sightings in sequences for camera in CAMERAS]
    descriptors: list[Descriptor] = [NetworkCells(arrays, silhouette), ShapeContexts(model.part("ism"))]
    for descriptor in descriptors:
        appearance = Appearance(Part(), silhouette, descriptor, UNLIMITED)
        curves = _curves([table for sightings in shown if len(table := np.array(list(_trials(sightings, appearance))))])
        arrays.update({f"curves/{descriptor.name}/{name}": curve for name, curve in curves.items()})
    return model.with_part("appearance", arrays)


def _cut_out(whole: Pyramid, row: Array, others: Array, time_s: float, rng: np.random.Generator) -> Sighting:
    shift, log_zoom = rng.normal(0, BOX_JITTER, 2) * row[HEIGHT], rng.normal(0, BOX_JITTER)
    box = around(centres(row[None, BOX]) + shift, row[None, BOX][:, 2:] * np.exp(log_zoom))
    left, top, width, height = clip(around(centres(box), box[:, 3:] * CROP_SHARES), whole.size)[0].astype(int)
    corner, picture = (left, top, 0, 0), Pyramid(whole.octave(1)[top : top + height, left : left + width].copy())
    return Sighting(int(row[ID]), time_s, picture, box[0] - corner, others - corner)


def _codebook(sequences: list[list[Sighting]], cells: NetworkCells, silhouette: Array) -> dict[str, Array]:
    """Fisher's discriminants are the directions in which two people's features differ more than one person's do in
    time. The entries are clusters of the features, in those directions."""
    scatters, seen, rng = [], [], np.random.default_rng(0)
    for sightings in sequences:
        clear = [one for one in sightings if _share_shown(one) > CLEAR_SHARE]
        people, times_s = np.reshape([(one.person, one.time_s) for one in clear], (-1, 2)).T
        is_same, gaps_s = people[:, None] == people, np.abs(times_s[:, None] - times_s)
        kinds = ~is_same, is_same & (gaps_s > GAPS_S[0]) & (gaps_s < GAPS_S[1])
        if all(kind.any() for kind in kinds):
            found = [cells.features(one.picture, one.box) for one in clear]
            descriptors = np.array([one.descriptors for one in found])
            weights = under(silhouette, places(found[0].points, BODY))
            pairs = [rng.choice(np.argwhere(kind), PAIRS).T for kind in kinds]
            differences = [np.vstack((descriptors[a] - descriptors[b]) * np.sqrt(weights)[:, None]) for a, b in pairs]
            scatters.append([rows.T @ rows for rows in differences])
            seen.append(rng.choice(np.concatenate(descriptors), CLUSTERED // len(sequences)))
    if not scatters:
        return {}
    between, within = np.mean(scatters, axis=0, dtype=float)
    _, directions = eigh(between, within + RIDGE * np.diagonal(between).mean() * np.eye(len(within)))
    mean, projection = np.vstack(seen).mean(axis=0), directions[:, -DIMENSIONS:].astype(np.float32)
    return {
        "mean": mean,
        "projection": projection,
        "codebook": clustered(Codebook(mean, projection, mean).whiten(np.vstack(seen)), ENTRIES),
    }


def _share_shown(one: Sighting) -> float:
    return float(uncovered_shares(one.box[None], one.others)[0] * share_in_picture(one.box[None], one.picture.size)[0])


def _trials(sightings: list[Sighting], appearance: Appearance) -> Iterator[Array]:
    """Rows of the curves' inputs, the share that both show, and whether it is the same person. People are
    learnt as the tracker learns them, and held against their own later views, and against anybody else's."""
    rng = np.random.default_rng(0)
    views = [appearance.views(one.picture, one.box[None], one.others)[0] for one in sightings]
    for view in views:
        appearance.reset()
        appearance.describe(view)
    people, times_s = np.array([(one.person, one.time_s) for one in sightings]).T
    is_described = np.array([view.matches is not None for view in views])
    likenesses = {person: Likeness() for person in people}
    for view, person, time_s in zip(views, people, times_s, strict=True):
        appearance.learn(likeness := likenesses[person], view, [], time_s)
        is_later = (times_s > time_s + GAPS_S[0]) & (times_s < time_s + GAPS_S[1])
        own = np.flatnonzero(is_described & is_later & (people == person))
        others = np.flatnonzero(is_described & np.isin(people, _surely_others(person, people, times_s)))
        if likeness.instance and len(own) and len(others):
            for row in (rng.choice(own), *rng.choice(others, RIVALS)):
                inputs, shared = colour_inputs([likeness], [views[row]])
                by_ism = likeness.instance.score(views[row].matches, views[row].visible)
                yield np.r_[inputs[0, 0], by_ism, shared[0], people[row] == person]


def _surely_others(person: int, people: Array, times_s: Array) -> Array:
    """Labels may give somebody who returns a new id. So only those count who were once in view with that person."""
    return people[np.isin(times_s, times_s[people == person]) & (people != person)]


def _curves(tables: list[Array]) -> dict[str, Array]:
    """Logistic regressions in which both answers weigh the same, so that their log odds are log likelihood ratios."""
    rows = np.vstack(tables)
    inputs, is_same = rows[:, :-2] * rows[:, -2:-1], rows[:, -1] > 0
    weights = np.concatenate([np.full(len(table), len(table) ** -0.5) for table in tables])
    weights *= np.where(is_same, RIVALS, 1) / weights.mean()
    without_colour = inputs.copy()
    without_colour[:, COLOUR] = 0
    curves = {
        name: LogisticRegression(fit_intercept=False, max_iter=2000).fit(used, is_same, weights).coef_[0]
        for name, used in {"colour": inputs[:, :-1], "alone": without_colour, "both": inputs}.items()
    }
    return curves | {"margin": np.quantile(inputs[~is_same] @ curves["both"], 1 - STRANGERS_FOLLOWED)}
