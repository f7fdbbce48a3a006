"""Seemann et al.'s test of instance models: five people, each learnt from three frames, are told apart."""

import numpy as np

from benchmarks.labels import frames_seen, visibility
from benchmarks.peers import fps_of
from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.appearance.likeness import FIRST_VIEWS, Likeness
from pedbayes_ros.core.model import Model
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.datasets.sequence import BOX, FRAME, ID
from pedbayes_ros.datasets.source import read_labels

SEQUENCES = ("PETS09-S2L1", "TUD-Stadtmitte", "ETH-Sunnyday")
LEAST_VISIBLE = 0.2
AMPLE = 10_000


def appearances(model, reid_model):
    printed = Model(model.arrays, model.record | {"recipe": "paper"})
    return {
        "The whole appearance model": recipes.appearance(model, AppearanceSettings(AMPLE)),
        "The ISM alone": recipes.appearance(model, AppearanceSettings(AMPLE, use_colour=False)),
        "Colour alone": recipes.appearance(model, AppearanceSettings(0)),
        "The printed ISM alone": recipes.appearance(printed, AppearanceSettings(AMPLE, use_colour=False)),
    } | (
        {"With reid_model": recipes.appearance(model, AppearanceSettings(AMPLE, reid_model=reid_model))}
        if reid_model
        else {}
    )


def taught_and_asked(sequence, labels, people):
    rows, visible = labels.rows, visibility(labels)
    taught, asked = np.zeros((2, len(rows)), bool)
    for person in people:
        own = np.flatnonzero((rows[:, ID] == person) & labels.is_person)
        first = sorted(own[visible[own] == 1], key=lambda row: rows[row, FRAME])[:FIRST_VIEWS]
        taught[first] = True
        asked[own] = (visible[own] >= LEAST_VISIBLE) & (rows[own, FRAME] >= rows[first[-1], FRAME] + fps_of(sequence))
    return taught, asked


def shares_right(sequence, by_title):
    """In percent, as the mean over the five. As in the tracker, what nearer people's boxes cover is left out."""
    labels = read_labels(sequence)
    rows, people = labels.rows, list(frames_seen(labels))[:5]
    taught, asked = taught_and_asked(sequence, labels, people)
    views = {title: {} for title in by_title}
    for shot in sequence.shots():
        here = (rows[:, FRAME] == shot.number) & labels.is_person
        wanted, picture = np.flatnonzero(here & (taught | asked)), Pyramid(shot.read())
        for title, appearance in by_title.items():
            appearance.reset()
            for row, view in zip(wanted, appearance.views(picture, rows[wanted, BOX], rows[here, BOX]), strict=True):
                appearance.describe(view)
                view.picture, views[title][row] = None, view

    found = {}
    for title, appearance in by_title.items():
        likenesses = {person: Likeness() for person in people}
        for turn in range(FIRST_VIEWS):
            for person, likeness in likenesses.items():
                view = views[title][np.flatnonzero(taught & (rows[:, ID] == person))[turn]]
                appearance.learn(
                    likeness, view, [other for other in likenesses.values() if other is not likeness], turn
                )
        ratios = appearance.log_ratios(list(likenesses.values()), [views[title][row] for row in np.flatnonzero(asked)])
        is_right = np.array(people)[ratios.argmax(axis=0)] == rows[asked, ID]
        found[title] = 100 * np.mean([is_right[rows[asked, ID] == person].mean() for person in people])
    return found


def report_five_people(held_out, report, reid_model):
    found = {
        name: shares_right(held_out.sequences[name], appearances(held_out.model(name), reid_model))
        for name in SEQUENCES
    }
    by_title = {title: {name: shares[title] for name, shares in found.items()} for title in found[SEQUENCES[0]]}
    report.by_sequence("Five people told apart, % right", by_title)
