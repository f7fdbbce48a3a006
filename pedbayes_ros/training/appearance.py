"""Learns to tell people apart from the tracks in labelled sequences: the ISM's descriptors, and the curves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from sklearn.linear_model import LogisticRegression

from pedbayes_ros.appearance.appearance import Appearance, AppearanceSettings, Likeness
from pedbayes_ros.appearance.descriptors import Descriptors
from pedbayes_ros.appearance.learnt import LearntMatcher
from pedbayes_ros.appearance.matcher import Matcher
from pedbayes_ros.appearance.printed import PrintedMatcher
from pedbayes_ros.appearance.visibility import in_view
from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.boxes import around, centres
from pedbayes_ros.core.model import Model, Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.datasets.sequence import BOX, HEIGHT, ID, Sequence, rows_by_frame
from pedbayes_ros.datasets.source import read_labels
from pedbayes_ros.evaluation.matching import MIN_HEIGHT_PX
from pedbayes_ros.ism.general import GeneralModel
from pedbayes_ros.ism.instance import THINNING

PERIOD_S, MOST_SIGHTINGS = 0.4, 30  # of one person
LEAST_PEOPLE = 5  # in all, to learn anything
CROP_SIZE, CROP_BODY_PX = (96, 144), 112
BOX_JITTER = 0.02  # of the height: a detector's boxes are rougher than labels
DIMENSIONS, RIDGE = 32, 0.03
PAIRS, RIVALS = 600, 2  # of views from a sequence; other people who are tried for each of a person's own views
CLEAR_SHARE = 0.8  # of a silhouette, to teach the descriptors
GAPS_S = (0.8, 4.0)  # from what has been learnt of somebody to a view that is held against it
UNLIMITED = AppearanceSettings(ism_regions_per_s=10_000)


@dataclass(frozen=True, eq=False)
class Sighting:
    person: int
    time_s: float
    picture: Pyramid  # of its surroundings
    box: Array
    others: Array


def sightings_in(sequence: Sequence) -> list[Sighting]:
    """Empty if the labels have no ids."""
    labels, rng = read_labels(sequence), np.random.default_rng(0)
    people = labels.rows[labels.is_person & (labels.rows[:, ID] > 0)]
    by_frame, found, last_s = rows_by_frame(people), list[Sighting](), -np.inf
    for shot in sequence.shots():
        if shot.number not in by_frame or shot.stamp_ns / 1e9 - last_s < PERIOD_S:
            continue
        rows, picture, last_s = people[by_frame[shot.number]], Pyramid(shot.read()), shot.stamp_ns / 1e9
        for i, row in enumerate(rows):
            if row[HEIGHT] >= MIN_HEIGHT_PX and sum(one.person == row[ID] for one in found) < MOST_SIGHTINGS:
                found.append(_cut_out(picture, row, np.delete(rows, i, 0)[:, BOX], last_s, rng))
    return found


def train_appearance(sequences: list[list[Sighting]], model: Model, stem: Part, printed: bool = True) -> Model:
    """`model` as it is, if they show too few people, or nobody for long enough."""
    sequences = [sightings for sightings in sequences if len({one.person for one in sightings}) > 1]
    if sum(len({one.person for one in sightings}) for sightings in sequences) < LEAST_PEOPLE:
        return model
    silhouette, rng = model.part("ism")["silhouette"], np.random.default_rng(0)
    arrays = Part({f"stem/{name}": array for name, array in stem.items()})
    if not (descriptors := _descriptors(sequences, Descriptors(arrays.part("stem"), silhouette), silhouette, rng)):
        return model
    arrays.update(descriptors)
    matchers: list[Matcher] = [LearntMatcher(arrays, silhouette)]
    if printed:
        matchers.append(PrintedMatcher(GeneralModel(model.part("ism"), thinning=THINNING)))
    for matcher in matchers:
        appearance = Appearance(Part(), silhouette, matcher, UNLIMITED)
        tables = [np.array(list(_trials(sightings, appearance, rng))) for sightings in sequences]
        arrays["curves/colour"] = _curve(tables, [0, 1, 2])
        of_ism = list(range(3, max(table.shape[-1] for table in tables) - 2))
        arrays[f"curves/{matcher.name}/alone"] = _curve(tables, [0, *of_ism])
        arrays[f"curves/{matcher.name}/both"] = _curve(tables, [0, 1, 2, *of_ism])
    return model.with_part("appearance", arrays)


def _cut_out(picture: Pyramid, row: Array, others: Array, time_s: float, rng: np.random.Generator) -> Sighting:
    box = row[BOX]
    zoom = CROP_BODY_PX / box[3] * np.exp(rng.normal(0, BOX_JITTER))
    middle = centres(box[None])[0] + rng.normal(0, BOX_JITTER, 2) * box[3]
    corner = np.r_[middle - np.divide(CROP_SIZE, 2 * zoom), 0, 0]
    crop = picture.crop(middle[0], middle[1], zoom, CROP_SIZE)
    first, last = np.clip(zoom * (np.array([(0, 0), picture.size]) - corner[:2]), 0, CROP_SIZE).round().astype(int)
    inside = crop[first[1] : max(last[1], first[1] + 2), first[0] : max(last[0], first[0] + 2)]
    own = around(np.divide([CROP_SIZE], 2), box[None, 2:] * CROP_BODY_PX / box[3])[0]
    return Sighting(
        int(row[ID]), time_s, Pyramid(inside), own - (*first, 0, 0), (others - corner) * zoom - (*first, 0, 0)
    )


def _descriptors(
    sequences: list[list[Sighting]], descriptors: Descriptors, silhouette: Array, rng: np.random.Generator
) -> dict[str, Array]:
    """Fisher's discriminants: the directions in which two people's bands differ more than one person's do in time."""
    scatters, means = [], []
    for sightings in sequences:
        bands, people, times_s = _clear_bands(sightings, descriptors, silhouette)
        is_same, gaps_s = people[:, None] == people, np.abs(times_s[:, None] - times_s)
        kinds = ~is_same, is_same & (gaps_s > GAPS_S[0]) & (gaps_s < 2 * GAPS_S[1])
        if all(kind.any() for kind in kinds):
            pairs = [rng.choice(np.argwhere(kind), PAIRS).T for kind in kinds]
            scatters.append([_scatter(bands[a] - bands[b], descriptors.band_weights) for a, b in pairs])
            means.append(bands.mean(axis=0))
    if not scatters:
        return {}
    between, within = np.mean(scatters, axis=0)
    _, directions = eigh(between, within + RIDGE * np.diagonal(between).mean() * np.eye(len(within)))
    projection = directions[:, -DIMENSIONS:]
    return {"projection": projection, "typical": np.mean(means, axis=0) @ projection}


def _clear_bands(sightings: list[Sighting], descriptors: Descriptors, silhouette: Array) -> tuple[Array, Array, Array]:
    """Their descriptors, people and times."""
    bands, who_and_when = [], []
    for one in sightings:
        free, inside = in_view(one.box[None], one.others, silhouette.shape, one.picture.size)
        if (silhouette * free * inside).sum() > CLEAR_SHARE:
            bands.append(descriptors.bands(descriptors.cells(one.picture, one.box), (free & inside)[0])[0])
            who_and_when.append((one.person, one.time_s))
    people, times_s = np.reshape(who_and_when, (-1, 2)).T
    return np.array(bands), people, times_s


def _scatter(differences: Array, band_weights: Array) -> Array:
    rows = (differences * np.sqrt(band_weights)[:, None]).reshape(-1, differences.shape[-1])
    return rows.T @ rows / len(differences)


def _trials(sightings: list[Sighting], appearance: Appearance, rng: np.random.Generator) -> Iterator[Array]:
    """Rows of the curves' inputs, the share that both show, and whether it is the same person. People are learnt as
    the tracker learns them, and held against their own later views and other people's."""
    views = [appearance.views(one.picture, one.box[None], one.others)[0] for one in sightings]
    for view in views:
        appearance.reset()
        appearance.describe(view)
    people, times_s = np.array([(one.person, one.time_s) for one in sightings]).T
    is_described = np.array([view.features is not None for view in views])
    likenesses = {person: Likeness() for person in people}
    for view, person, time_s in zip(views, people, times_s, strict=True):
        beside = [likenesses[other] for other in people[times_s == time_s] if other != person]
        appearance.learn(likeness := likenesses[person], view, beside, time_s)
        is_later = (times_s > time_s + GAPS_S[0]) & (times_s < time_s + GAPS_S[1])
        own = np.flatnonzero(is_described & is_later & (people == person))
        others = np.flatnonzero(is_described & (people != person))
        if likeness.instance and len(own) and len(others):
            for row in (rng.choice(own), *rng.choice(others, RIVALS)):
                by_colour, shared = appearance.colour_scores([likeness], [views[row]])
                by_ism = likeness.instance.scores(views[row].features)
                yield np.r_[by_colour[0, 0], by_ism, shared[0], people[row] == person]


def _curve(tables: list[Array], inputs: list[int]) -> Array:
    """Logistic regression in which both answers weigh the same, so that its log odds are a log likelihood ratio."""
    tables = [table for table in tables if len(table)]
    rows = np.vstack(tables)
    shared, is_same = rows[:, -2:].T
    weights = np.concatenate([np.full(len(table), len(table) ** -0.5) for table in tables])
    weights *= np.where(is_same, RIVALS, 1) / weights.mean()
    regression = LogisticRegression(C=3.0, fit_intercept=False, max_iter=1000)
    return regression.fit(rows[:, inputs] * shared[:, None], is_same, weights).coef_[0]
