"""Learns the general Implicit Shape Model from images with masks."""

from collections.abc import Iterator

import cv2
import numpy as np
from sklearn.cluster import AgglomerativeClustering

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.datasets.masked import MaskedImage
from pedbayes_ros.ism import features
from pedbayes_ros.ism.codebook import Codebook
from pedbayes_ros.ism.features import Features, Region
from pedbayes_ros.ism.general import FORMS, GeneralModel
from pedbayes_ros.ism.occurrences import places
from pedbayes_ros.ism.segmentation import PATCH_PX

CLUSTERED_FEATURES = 12_000
DIMENSIONS = 40
ENTRIES = 2000  # before the rare ones are dropped
RARE_SHARE = 0.3  # of the mean entry's matches
MIN_FIGURE_SHARE = 0.15  # of a feature's patch
MOST_PEOPLE = 1000
SILHOUETTE_SIZE = (10, 28)


def train_ism(photos: list[MaskedImage]) -> dict[str, Array]:
    bodies = list(_bodies(photos))[: 2 * MOST_PEOPLE]
    if len(bodies) < 4:
        raise InputError(f"the ISM needs two or more masked people who are upright and over {features.BODY_PX} px tall")
    seen = [_on_body(grey, mask) for grey, mask, _ in bodies]
    found = Features(np.vstack([f.points for f, _ in seen]), np.vstack([f.descriptors for f, _ in seen]))
    codebook = _codebook(found)
    matches = codebook.match(found)
    kept = matches.entries[:, 0] >= 0
    place = np.vstack([places(f.points, body) for (f, _), (_, _, body) in zip(seen, bodies, strict=True)])
    arrays = {
        "mean": codebook.mean,
        "whitening": codebook.whitening,
        "codebook": codebook.entries.astype(np.float16),
        "entries": matches.entries[kept].astype(np.int16),
        "probabilities": matches.probability[kept].astype(np.float16),
        "places": place[kept].astype(np.float16),
        "patches": np.packbits(np.vstack([patches for _, patches in seen])[kept], axis=1),
        "rarity": _rarity(photos[:MOST_PEOPLE], codebook),
        "silhouette": _silhouette(bodies),
        "typical_scores": np.ones(len(FORMS)),
    }
    models = [GeneralModel(Part(arrays), form) for form in FORMS]
    examples = [(models[0].match(grey), body) for grey, _, body in bodies[::4]]
    scores = [[model.hypothesis(*example).score for example in examples] for model in models]
    return arrays | {"typical_scores": np.median(scores, axis=1)}


def _rarity(photos: list[MaskedImage], codebook: Codebook) -> Array:
    """One over the times that each entry matches where nobody is."""
    counts = np.full(len(codebook.entries), 5.0)
    for photo in photos:
        zoom = min(1.8 * features.BODY_PX / photo.boxes[:, 3].max(initial=1), 1)
        full_size = cv2.cvtColor(photo.image, cv2.COLOR_BGR2GRAY)
        grey = cv2.resize(full_size, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        instances = cv2.resize(photo.instances, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
        people = cv2.dilate(instances, np.ones((9, 9)))
        matches = codebook.match(features.extract(grey, features.BODY_OCTAVES + 2))
        columns, rows = matches.points[:, :2].astype(int).T
        entries = matches.entries[people[rows, columns] == 0]
        counts += np.bincount(entries[entries >= 0], minlength=len(counts))
    return (counts.mean() / counts).astype(np.float32)


def _silhouette(bodies: list[tuple[Array, Array, tuple[float, float, float]]]) -> Array:
    """The mean figure mask, squared to favour what is figure in every pose. It spans the height, and sums to 1."""
    masks = [
        Pyramid(mask).crop(x, y, SILHOUETTE_SIZE[1] / height, SILHOUETTE_SIZE, cv2.BORDER_REPLICATE)
        for _, mask, (x, y, height) in bodies
    ]
    squared = np.mean(masks, axis=0) ** 2
    return (squared / squared.sum()).astype(np.float32)


def _bodies(photos: list[MaskedImage]) -> Iterator[tuple[Array, Array, tuple[float, float, float]]]:
    """Each upright person and their mirror image: the region, its mask, and the body's centre and height in it.

    Heights are spread over one step of the scale space. Else all votes would be for a few discrete heights.
    """
    rng = np.random.default_rng(0)
    for photo in photos:
        picture = Pyramid(cv2.cvtColor(photo.image, cv2.COLOR_BGR2GRAY))
        for box, mask in photo.people():
            if box[3] >= features.BODY_PX and 0.22 < box[2] / box[3] < 0.65:
                for direction in (1, -1):
                    region, factor = Region.around(box), 2 ** rng.uniform(-1 / 6, 1 / 6)
                    x, y, height = region.body
                    region = Region(region.x, region.y, region.zoom * factor)
                    grey, outline = (region.cut(p)[:, ::direction].copy() for p in (picture, Pyramid(255 * mask)))
                    yield grey, outline, (x, y, height * factor)


def _on_body(grey: Array, mask: Array) -> tuple[Features, Array]:
    """The features that lie on the person, and the patch of the mask under each."""
    found, outline = features.extract(grey, features.BODY_OCTAVES), Pyramid(mask)
    patches = np.zeros((len(found.points), PATCH_PX**2), bool)
    for patch, (x, y, sigma, _) in zip(patches, found.points.tolist(), strict=True):
        zoom = PATCH_PX / (2 * features.RADIUS_SIGMAS * sigma)
        patch[:] = outline.crop(x, y, zoom, (PATCH_PX, PATCH_PX), cv2.BORDER_REPLICATE).ravel() > 127
    near = cv2.dilate(mask, np.ones((5, 5)))[found.points[:, 1].astype(int), found.points[:, 0].astype(int)] > 127
    kept = near & (patches.mean(axis=1) > MIN_FIGURE_SHARE)
    return Features(found.points[kept], found.descriptors[kept]), patches[kept]


def _codebook(found: Features) -> Codebook:
    variances, directions = np.linalg.eigh(np.cov(found.descriptors.T))
    whitening = (directions / np.sqrt(np.abs(variances) + 1e-6))[:, -DIMENSIONS:].astype(np.float32)
    empty = Codebook(found.descriptors.mean(axis=0), whitening, np.zeros((0, DIMENSIONS)))
    sample = empty.whiten(np.random.default_rng(0).permutation(found.descriptors)[:CLUSTERED_FEATURES])
    entries = clustered(sample, min(ENTRIES, len(sample) // 4))
    matched = Codebook(empty.mean, whitening, entries).match(found).entries
    counts = np.bincount(matched[matched >= 0], minlength=len(entries))
    return Codebook(empty.mean, whitening, entries[counts >= RARE_SHARE * counts.mean()])


def clustered(sample: Array, count: int) -> Array:
    """The directions of that many agglomerative clusters."""
    entries = np.zeros((count, sample.shape[1]), np.float32)
    np.add.at(entries, AgglomerativeClustering(count, linkage="ward").fit_predict(sample), sample)
    return entries / np.linalg.norm(entries, axis=1, keepdims=True)
