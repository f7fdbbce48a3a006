"""Fits the edges' forests with scikit-learn, and turns them into plain arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.validation.edges import Edge

ROUNDS, LEARNING_RATE, DEPTH = 20, 0.3, 2
LEAF_SHARE = 0.04  # of the samples, weighted by how undecided they are
SHRINKAGE = 20.0  # an undecided weight, which pulls small leaves towards 0
# The forest of an edge that has had nothing to learn from: one leaf, which says nothing.
SILENT = {
    "roots": np.array([0]),
    "children": np.array([[0, 0]]),
    "feature": np.array([0]),
    "threshold": np.zeros(1),
    "value": np.zeros(1),
    "depth": np.array(0),
}


def forest_arrays(trees: list[Any], values: list[Array]) -> dict[str, Array]:
    """What `Forest` reads, from scikit-learn's `tree_` objects and a value for each of their nodes."""
    roots = np.cumsum([0] + [tree.node_count for tree in trees])
    children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
    own_root = np.repeat(roots[:-1], np.diff(roots))[:, None]
    return {
        "roots": roots[:-1].astype(np.int32),
        "children": np.where(children < 0, np.arange(roots[-1])[:, None], children + own_root).astype(np.int32),
        "feature": np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int8),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "value": np.concatenate(values),
        "depth": np.array(max(tree.max_depth for tree in trees)),
    }


def random_forest(features: Array, is_person: Array) -> RandomForestClassifier:
    """One feature can tell few values apart, so its leaves are larger."""
    leaf = 5 if features.shape[1] > 1 else max(len(features) // 200, 5)
    return RandomForestClassifier(60, max_depth=16, min_samples_leaf=leaf, random_state=0).fit(features, is_person)


def posterior_arrays(forest: RandomForestClassifier) -> dict[str, Array]:
    """A forest whose sum is scikit-learn's probability of a person."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    return forest_arrays(trees, [tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1) / len(trees) for tree in trees])


def boost(
    edges: Mapping[str, Edge], features: Mapping[str, Array], is_person: Array, weights: Array, log_odds: Array
) -> tuple[dict[str, dict[str, Array]], Array]:
    """The edges' forests, and the log odds with their ratios added.

    The edges take turns to grow a tree on what is still unexplained. Observations that say the same thing then share
    one log ratio between them, where forests fitted apart would each claim all of it.
    """
    tables = {name: edge.table(features).astype(np.float32) for name, edge in edges.items()}
    judged = {name: np.isfinite(table).all(axis=1) for name, table in tables.items()}
    silent = {name: SILENT for name in edges if not judged[name].any()}
    lines = {name: np.zeros(2) for name, edge in edges.items() if edge.is_linear}
    edges = {name: edge for name, edge in edges.items() if name not in silent}
    sums = {name: np.zeros(len(is_person)) for name in edges}
    grown: dict[str, tuple[list[Any], list[Array]]] = {name: ([], []) for name in edges if name not in lines}

    def total() -> Array:
        return sum((sums[name].clip(*edge.bounds) for name, edge in edges.items()), log_odds)

    for _ in range(ROUNDS):
        for name, edge in edges.items():
            probability, rows = expit(total()), judged[name]
            curvature = weights * np.maximum(probability * (1 - probability), 1e-3)
            slope = weights * (is_person - probability)
            slope *= np.where(slope > 0, sums[name] < edge.bounds[1], sums[name] > edge.bounds[0])
            if edge.is_linear:
                lines[name] += _newton_step(tables[name][rows, 0], slope[rows], curvature[rows])
                sums[name][rows] = np.polyval(lines[name], tables[name][rows, 0])
                continue
            tree, values = _grow(edge, tables[name][rows], slope[rows], curvature[rows])
            sums[name][rows] += values[tree.apply(tables[name][rows])]
            grown[name][0].append(tree.tree_)
            grown[name][1].append(values)
    forests = {name: forest_arrays(*forest) for name, forest in grown.items()}
    return silent | forests | {name: {"line": line} for name, line in lines.items()}, total()


def _newton_step(feature: Array, slope: Array, curvature: Array) -> Array:
    """Of a line's slope and intercept."""
    inputs = np.column_stack([feature, np.ones(len(feature))])
    return np.linalg.solve((inputs.T * curvature) @ inputs + SHRINKAGE * np.eye(2), inputs.T @ slope)


def _grow(edge: Edge, table: Array, slope: Array, curvature: Array) -> tuple[DecisionTreeRegressor, Array]:
    """A tree, and the Newton step at each of its nodes. A rising edge gets a single split, which must lead up."""
    depth = 1 if edge.rises else DEPTH
    tree = DecisionTreeRegressor(max_depth=depth, min_weight_fraction_leaf=LEAF_SHARE, random_state=0)
    leaves, nodes = tree.fit(table, slope / curvature, curvature).apply(table), tree.tree_.node_count
    values = LEARNING_RATE * np.bincount(leaves, slope, nodes) / (np.bincount(leaves, curvature, nodes) + SHRINKAGE)
    if edge.rises and nodes > 1 and values[1] > values[2]:
        values[:] = 0
    return tree, values


def prior_log_odds(is_person: Array, weights: Array | None = None) -> Array:
    return np.array(logit(np.average(is_person, weights=weights)))
