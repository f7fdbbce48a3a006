"""The tracker on real motion: KITTI's boxes and poses, with no pictures, against the lidar's truth.

The baseline is a constant-velocity filter on positions from body height. It is told who is who, and gets the best of
several settings.
"""

import itertools

import numpy as np

from benchmarks.common import Report, parser
from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.core.boxes import feet, iou
from pedbayes_ros.core.camera import Camera
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.core.pose import Placement, Pose
from pedbayes_ros.core.scene import Scene, Status
from pedbayes_ros.core.view import View
from pedbayes_ros.detection.stance import from_bare_boxes
from pedbayes_ros.output.obstacles import CHI2_95
from pedbayes_ros.scene.body import BODY_HEIGHT_M, BODY_SIGMA
from pedbayes_ros.scene.estimator import SceneEstimator
from pedbayes_ros.scene.mount import MountSettings
from pedbayes_ros.tracking.association import best_pairs
from pedbayes_ros.tracking.tracker import TrackerSettings

PERIOD_S, SIZE = 0.1, (1241, 374)
MOUNT = MountSettings(camera_height_m=1.65, camera_pitch_rad=0, camera_roll_rad=0)  # as KITTI states it
TEACHING_SCORE = 0.8  # with no pictures there is no person network, so the surest boxes teach the ground
FARTHEST_M, SPAN_FRAMES = 20.0, 3  # the true velocity is a difference over that many frames to each side
ACCELERATIONS_M_S2 = (0.3, 1.0, 3.0)


class Drive:
    def __init__(self, folder):
        line = next(line for line in (folder / "calib.txt").read_text().splitlines() if line.startswith("P2"))
        p = np.array(line.split()[1:], float).reshape(3, 4)
        self.camera = Camera(p[0, 0], p[1, 1], p[0, 2] + 0.5, p[1, 2] + 0.5)
        offset = np.linalg.solve(p[:, :3], p[:, 3])  # labels and poses are those of the grey camera beside this one
        matrices = np.loadtxt(folder / "poses.txt").reshape(-1, 3, 4)
        self.poses = [Pose(matrix[:, :3], matrix[:, 3]) @ Pose(position=-offset) for matrix in matrices]
        self.detections = np.loadtxt(folder / "detections.txt", delimiter=",")
        self.detections[:, 3:5] -= self.detections[:, 1:3]
        self.truth = {}  # box and world position, by frame and id
        for words in map(str.split, (folder / "labels.txt").read_text().splitlines()):
            if words[2] == "Pedestrian":
                number, corners = int(words[0]), np.array(words[6:10], float)
                position = self.poses[number].to_parent(np.array(words[13:16], float) + offset)
                self.truth.setdefault(number, {})[int(words[1])] = (
                    np.r_[corners[:2], corners[2:] - corners[:2]],
                    position,
                )

    def boxes(self, number):
        rows = self.detections[self.detections[:, 0] == number]
        return rows[:, 1:5], rows[:, 5]

    def matched(self, number, boxes):
        """Pairs of a true id and a row of `boxes`."""
        truth = self.truth.get(number, {})
        rows, columns = best_pairs(iou(np.reshape([box for box, _ in truth.values()], (-1, 4)), boxes) - 0.5)
        return zip(np.array(list(truth))[rows].tolist(), columns, strict=True)

    def true_velocity(self, number, person):
        ends = [self.truth.get(number + step, {}).get(person) for step in (-SPAN_FRAMES, SPAN_FRAMES)]
        return (ends[1][1] - ends[0][1]) / (2 * SPAN_FRAMES * PERIOD_S) if all(ends) else np.full(3, np.nan)


def ours(drive):
    """Position, velocity and the position's covariance in the camera's axes, by frame and true id."""
    model = load_model()
    tracker = recipes.tracker(model, AppearanceSettings(ism_regions_per_s=0, use_colour=False), TrackerSettings())
    estimator, found = SceneEstimator(MOUNT), {}
    blank = np.random.default_rng(0).integers(0, 255, (40, 120, 3), np.uint8)  # noise, so that no part is blind
    for number, pose in enumerate(drive.poses):
        scene = Scene(View(SIZE), time_s=number * PERIOD_S, status=Status.OK, camera=drive.camera)
        frame, (boxes, scores) = Frame(blank, scene, Placement(in_world=pose)), drive.boxes(number)
        scored = from_bare_boxes(Detections.of(estimator.update(frame), boxes, scores)).with_cues(network=scores)
        scored = scored.replace(scene=estimator.learn(scored, scored[scores > TEACHING_SCORE]), probability=scores)
        world = tracker.update(frame, scored)
        for person, row in drive.matched(number, world.tracked.boxes):
            (one,) = np.flatnonzero(world.people.id == world.tracked.id[row])
            people = world.people
            found[number, person] = people.position[one], people.velocity[one], people.position_covariance[one]
    return found


def baseline(drive, acceleration_m_s2):
    found, filters = {}, {}
    for number, pose in enumerate(drive.poses):
        boxes, _ = drive.boxes(number)
        positions = drive.camera.rays(feet(boxes)) * drive.camera.fy * BODY_HEIGHT_M / boxes[:, 3:]
        for person, row in drive.matched(number, boxes):
            offset = pose.rotation @ positions[row]
            seen, noise = pose.position + offset, BODY_SIGMA**2 * np.outer(offset, offset) + 0.1**2 * np.eye(3)
            last, mean, covariance = filters.get(person, (number, np.r_[seen, 0, 0, 0], np.diag([1e3] * 3 + [1.0] * 3)))
            step_s = (number - last) * PERIOD_S
            transition, push = np.kron([[1, step_s], [0, 1]], np.eye(3)), np.array([step_s**2 / 2, step_s])
            mean, covariance = transition @ mean, transition @ covariance @ transition.T
            covariance += acceleration_m_s2**2 * np.kron(np.outer(push, push), np.eye(3))
            gain = covariance[:, :3] @ np.linalg.inv(covariance[:3, :3] + noise)
            mean, covariance = mean + gain @ (seen - mean[:3]), covariance - gain @ covariance[:3]
            filters[person] = number, mean, covariance
            in_camera = pose.rotation.T @ covariance[:3, :3] @ pose.rotation
            found[number, person] = pose.from_parent(mean[:3]), mean[3:] @ pose.rotation, in_camera
    return found


def errors(drive, found, keys):
    """Rows of the errors of position and velocity along the ground, the range, and the position's chi-square."""
    for number, person in keys:
        pose, (position, velocity, covariance) = drive.poses[number], found[number, person]
        true = pose.from_parent(drive.truth[number][person][1])[::2]
        miss, speed_miss = position[::2] - true, (velocity - drive.true_velocity(number, person) @ pose.rotation)[::2]
        if np.linalg.norm(true) <= FARTHEST_M:
            yield *np.linalg.norm([miss, speed_miss, true], axis=1), miss @ np.linalg.solve(covariance[::2, ::2], miss)


def figures(rows):
    position, velocity, range_m, chi2 = np.array(rows).T
    cells = np.median(position), np.quantile(position, 0.95), 100 * np.median(position / range_m)
    return len(rows), *cells, *np.nanquantile(velocity, (0.5, 0.95)), 100 * np.mean(chi2 < CHI2_95)


def table(data):
    rows = {}
    for drive in map(Drive, sorted((data / "kitti-ego").iterdir())):
        found = {"Ours": ours(drive)} | {f"Baseline, {a} m/s2": baseline(drive, a) for a in ACCELERATIONS_M_S2}
        keys = set.intersection(*map(set, found.values()))
        for title, estimates in found.items():
            rows.setdefault(title, []).append(list(errors(drive, estimates, keys)))
    return [(title, *figures(list(itertools.chain(*by_drive)))) for title, by_drive in rows.items()]


def main():
    arguments = parser(__doc__).parse_args()
    header = [
        "",
        "Samples",
        "Position: median, m",
        "95%",
        "Median, %",
        "Velocity: median, m/s",
        "95%",
        "In the ellipse, %",
    ]
    Report(arguments.out / "kitti_ego.md").table("Pedestrians within 20 m", header, table(arguments.data), 2)


if __name__ == "__main__":
    main()
