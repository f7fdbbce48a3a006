"""The one promise, in random scenes: nobody who was confirmed, and is still within 1.5 m ahead, is absent from the
obstacles. And its other side: a place that has been in plain view, and empty, for a second is free.

Simulated detections come and go in spells, and never come of somebody who is hardly in the picture. With pictures, the
person network looks at the tests' street.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.common import Report, parser
from pedbayes_ros.core.boxes import clip
from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.people import RADIUS_M
from pedbayes_ros.core.scene import Ground, Scene, Status
from pedbayes_ros.core.view import View
from pedbayes_ros.detection.stance import from_bare_boxes
from pedbayes_ros.output.obstacles import obstacles
from pedbayes_ros.pipeline import Pipeline
from pedbayes_ros.scene.mount import LEVEL, Mount
from pedbayes_ros.scene.odometer import Odometer

sys.path.insert(0, str(Path(__file__).parent.parent / "test"))
from driving import Drive, Robot, Scenery, Walker
from street import FOCAL_PX, SIZE, WHERE, Street

PERIOD_S = 0.1
TIMES_S = np.arange(0, 12, PERIOD_S)
NEAR_M, ON_THEM_M, ON_THE_WAY_M = 1.5, 0.5, 0.1
PLAIN_VIEW_M, EMPTY_M, FREE_AFTER_S = (1.5, 3.0), 1.0, 1.0
LEAST_IN_VIEW, SEEN_SPELL_S = 0.3, 3.0
LONGEST_MISS_S = 0.8  # after a second, no method could tell a miss from an empty place
HALF_VIEW = SIZE[0] / 2 / FOCAL_PX  # as a slope
SCENE = Scene(View(SIZE), status=Status.OK, camera=Camera(FOCAL_PX, FOCAL_PX, 320, 240), detector="external")


@dataclass(frozen=True)
class Plot:
    """The robot drives a little, halts, and may turn. Each person walks up to it, stays, and may walk on."""

    mount_m: float
    robot: np.ndarray  # rows of time, x, y and yaw
    people: list  # a look, a height, and rows of time, x and y

    @classmethod
    def drawn(cls, rng):
        halt_s, travel_m = rng.uniform(1, 4), rng.uniform(0, 0.4)
        turn_s, yaw = halt_s + rng.uniform(1, 5), rng.choice([0, rng.uniform(-0.8, 0.8)])
        end_m = travel_m * halt_s
        robot = np.array([(0, 0, 0, 0), (halt_s, end_m, 0, 0), (turn_s, end_m, 0, 0), (turn_s + 1.5, end_m, 0, yaw)])
        people = []
        for who, side in list(zip(rng.permutation(list(WHERE)), rng.permutation([-1, 1]), strict=False))[
            : rng.integers(1, 3)
        ]:
            start = np.array([end_m + rng.uniform(2.5, 4.5), side * rng.uniform(0, 1.5)])
            range_m = rng.uniform(0.35, 1.6)
            stop = np.array([end_m + range_m, side * rng.uniform(0, HALF_VIEW) * range_m])
            away = stop + rng.uniform(2.5, 4) * np.array(
                [np.cos(bearing := side * rng.uniform(0, 1.5)), np.sin(bearing)]
            )
            speed_m_s = rng.uniform(0.6, 1.4)
            there_s = max(0.5 + np.linalg.norm(stop - start) / speed_m_s, halt_s)
            leave_s = there_s + rng.uniform(1, 9)
            gone_s = leave_s + np.linalg.norm(away - stop) / speed_m_s
            path = np.array([(0.5, *start), (there_s, *stop), (leave_s, *stop), (gone_s, *away)])
            people.append((who, rng.uniform(0.8, 2), path))
        plot = cls(rng.uniform(0.3, 1.4), robot, people)
        places = np.array([[(one.x, one.y) for one in plot.at(time_s)[1]] for time_s in TIMES_S])
        collide = (np.linalg.norm(np.diff(places, axis=1), axis=2) < 2 * RADIUS_M).any()
        return cls.drawn(rng) if collide else plot

    def at(self, time_s):
        def where(path):
            return [np.interp(time_s, path[:, 0], column) for column in path.T[1:]]

        walkers = [Walker(who, *where(path), height_m) for who, height_m, path in self.people]
        return Robot(*where(self.robot), self.mount_m), walkers


class SimulatedDrive:
    """Boxes go straight to the validator, with the true pose and the true floor. The picture plays no part."""

    def __init__(self, scenery, model, rng):
        self._street, self._rng, self._missed_until_s = scenery.street, rng, {}
        self._pipeline, self._time_s = Pipeline(model, {"ism_regions_per_s": 0, "use_colour": False}), 0.0
        self._frame, self._odometer = Frame(scenery.picture(Robot()), SCENE), Odometer()

    def frame(self, robot, *walkers):
        self._time_s += PERIOD_S
        ground = Mount(robot.height_m, 0, 0).ground(LEVEL, Ground())
        scene = replace(SCENE, time_s=self._time_s, ground=ground)
        scene = replace(scene, pose=self._odometer.update(scene, robot.placement, None))
        boxes = self._boxes(robot, walkers)
        found = from_bare_boxes(Detections.of(scene, boxes, np.ones(len(boxes))))
        scored = self._pipeline.validator.update(found.with_cues(belief=self._rng.uniform(0.5, 3, len(boxes))))
        return self._pipeline.tracker.update(self._frame, scored)

    def _boxes(self, robot, walkers):
        rows = []
        for walker in walkers:
            seen_for_s = self._time_s - self._missed_until_s.get(walker.who, 0)
            if seen_for_s > PERIOD_S and self._rng.random() < PERIOD_S / SEEN_SPELL_S:
                self._missed_until_s[walker.who] = self._time_s + self._rng.uniform(0, LONGEST_MISS_S)
            person = walker.seen_from(robot)
            if person.z > 0.2 and self._time_s > self._missed_until_s.get(walker.who, 0):
                box = self._street.box(person, robot.height_m)
                (visible,) = clip((box + self._rng.normal(0, 0.01 * box[3], 4))[None], SIZE)
                rows += [visible] * bool((visible[2:] / box[2:]).min() > LEAST_IN_VIEW)
        return np.reshape(rows, (-1, 4))


def violations(seed, scenery, model, with_pictures):
    """The times at which somebody is absent, and those at which an empty place is not free."""
    rng = np.random.default_rng(seed)
    plot = Plot.drawn(rng)
    trip = Drive(scenery, Pipeline(model)) if with_pictures else SimulatedDrive(scenery, model, rng)
    confirmed, past, absent, blocked = set(), [], [], []
    for time_s in TIMES_S:
        robot, walkers = plot.at(time_s)
        people = trip.frame(robot, *walkers).people
        points = people.scene.to_world.to_parent(obstacles(people))[:, :2]
        places = people.scene.to_world.to_parent(people.position)[:, :2]
        truth = np.array([(walker.x, walker.y) for walker in walkers])
        past = [*past, (robot, truth)][-round(FREE_AFTER_S / PERIOD_S) - 1 :]
        for walker, place in zip(walkers, truth, strict=True):
            if ((np.linalg.norm(places - place, axis=1) < ON_THEM_M) & (people.id > 0)).any():
                confirmed.add(walker.who)
            if (
                walker.who in confirmed
                and _is_ahead(place, robot, (0, NEAR_M), 1)
                and people.scene.status != Status.BLIND
                and not _is_guarded(place, robot, points)
            ):
                absent.append(time_s)
        unseen = places[people.seconds_since_seen > FREE_AFTER_S]
        blocked += [time_s for place in unseen if all(_is_plainly_empty(place, *then) for then in past)]
    return absent, blocked


def _in_robot(points, robot):
    return robot.base.from_parent(np.pad(np.atleast_2d(points), ((0, 0), (0, 1))))[:, :2]


def _is_ahead(place, robot, ranges_m, share_of_view):
    ((ahead, left),) = _in_robot(place, robot)
    return ranges_m[0] < np.hypot(ahead, left) < ranges_m[1] and abs(left) < share_of_view * HALF_VIEW * ahead


def _is_guarded(place, robot, points):
    """By a point on them, or on the straight way to them."""
    (target,), points = _in_robot(place, robot), _in_robot(points, robot)
    along = np.clip(points @ target / (target @ target), 0, 1)
    is_on_the_way = np.linalg.norm(points - along[:, None] * target, axis=1) < ON_THE_WAY_M
    return (np.linalg.norm(points - target, axis=1) < ON_THEM_M).any() or is_on_the_way.any()


def _is_plainly_empty(place, robot, truth):
    """In the middle half of the view, with the floor in it, and with nobody near it or before it."""
    floor_m = robot.height_m * FOCAL_PX / (SIZE[1] / 2)
    ranges_m = np.linalg.norm(_in_robot(np.vstack([place, truth]), robot), axis=1)
    is_clear = (np.linalg.norm(truth - place, axis=1) > EMPTY_M).all() and (ranges_m[1:] > ranges_m[0]).all()
    return is_clear and _is_ahead(place, robot, (max(PLAIN_VIEW_M[0], floor_m), PLAIN_VIEW_M[1]), 0.5)


def main():
    options = parser(__doc__)
    options.add_argument("--simulated", type=int, default=1000)
    options.add_argument("--pictures", type=int, default=100)
    options.add_argument("--first-seed", type=int, default=0)
    options.add_argument("--video", type=Path, default=Path(".venv/vtest.avi"))
    arguments = options.parse_args()
    scenery, model, rows = Scenery(Street(arguments.video)), load_model(), []
    for title, count in (("Simulated", arguments.simulated), ("With pictures", arguments.pictures)):
        seeds = range(arguments.first_seed, arguments.first_seed + count)
        found = {seed: violations(seed, scenery, model, title != "Simulated") for seed in seeds}
        failing = [{seed: len(times[side]) for seed, times in found.items() if times[side]} for side in (0, 1)]
        rows.append([title, count, *(f"{len(one)} {one or ''}" for one in failing)])
    header = ["", "Scenes", "With somebody absent {seed: frames}", "With an empty place blocked"]
    Report(arguments.out / "promise.md").table("The promise", header, rows)


if __name__ == "__main__":
    main()
