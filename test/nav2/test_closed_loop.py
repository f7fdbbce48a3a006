"""The shipped files and the manual's lines, on the real Nav2. Each scene is run with ten seeds."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from driving import Walker, Wall
from scipy.sparse.csgraph import dijkstra
from sklearn.feature_extraction.image import grid_to_graph
from street import WHERE

from pedbayes_ros.ros import topics

nav2_actions = pytest.importorskip("nav2_msgs.action", reason="needs Nav2")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")

from closed_loop import BASE_TIMEOUT_S, Driver  # noqa: E402
from rclpy.action import ActionClient  # noqa: E402

ROOT, SEEDS = Path(__file__).parents[2], range(int(os.environ.get("PEDBAYES_SEEDS", 10)))
MONITOR = yaml.safe_load((ROOT / "config/nav2_collision_monitor.yaml").read_text())
FAR_GOAL, GRACE_S = (100, 0), 0.5 + BASE_TIMEOUT_S


def start(loop, *monitor_arguments):
    loop.launch("moving_camera.launch.py")
    loop.launch("collision_monitor.launch.py", *monitor_arguments)


def in_each_seed(loop, scene):
    """The faults that `scene` gives, by seed."""
    return {seed: fault for seed in SEEDS if (fault := scene(loop.begin(seed)))}


@pytest.mark.parametrize("kind", ["stands", "steps in", "is a child", "lies"])
def test_it_stops_a_metre_before_somebody_in_its_path_and_drives_on_when_they_have_left(loop, kind):
    def scene(random):
        height_m = random.uniform(0.9, 1.2) if kind == "is a child" else random.uniform(1.55, 1.9)
        who, side, y = random.choice(list(WHERE)), random.choice([-1, 1]), random.uniform(-0.3, 0.3)
        x, driver, ranges_m, speeds = 3.2 if kind == "steps in" else 4.0, Driver(FAR_GOAL), [], []
        while loop.time_s < 11:
            aside_m = side * max(3 - 1.5 * loop.time_s, 0) * (kind == "steps in")  # in its path when it is 2 m off
            loop.drive(driver, [walker := Walker(who, x, y + aside_m, height_m, is_lying=kind == "lies")])
            ranges_m.append(loop.range_m(walker))
            speeds.append(loop.speed)
        restarts = np.count_nonzero(np.diff(np.sign(speeds)) > 0)
        if min(ranges_m) < 1 or restarts > 1:
            return f"{min(ranges_m):.2f} m, {restarts} restarts"
        while not loop.speed and loop.time_s < 11 + 2.7:  # they are out of its path after 0.7 s
            loop.drive(driver, [Walker(who, x, y + side * 1.4 * (loop.time_s - 11), height_m)])
        return not loop.speed and "it does not drive on"

    start(loop)
    assert in_each_seed(loop, scene) == {}


def test_it_passes_a_bystander_slowly(loop):
    def scene(random):
        bystander = Walker(random.choice(list(WHERE)), 3.5, 0.8 * random.choice([-1, 1]), random.uniform(1.55, 1.9))
        driver, fastest = Driver(FAR_GOAL), 0
        while loop.robot.x < 4 and loop.time_s < 20:
            loop.drive(driver, [bystander])
            fastest = max(fastest, loop.speed * (bystander.x - loop.robot.x > 1 and loop.range_m(bystander) < 2.5))
        return (loop.robot.x < 4 or fastest > 0.31) and f"it got to {loop.robot.x:.1f} m, at {fastest} m/s"

    start(loop)
    assert in_each_seed(loop, scene) == {}


def test_copied_into_a_monitor_with_a_lidar_the_zones_let_it_through_a_corridor(loop, tmp_path):
    def scene(random):
        y, driver = random.uniform(-0.2, 0.2), Driver(FAR_GOAL)
        while loop.robot.x < 4 and loop.time_s < 10:
            loop.drive(driver, walls=[Wall(-2 + (y + side) * 1j, 7 + (y + side) * 1j) for side in (-1, 1)])
        return loop.robot.x < 4 and f"it got to {loop.robot.x:.1f} m"

    ours = MONITOR["collision_monitor"]["ros__parameters"]
    own = {"base_frame_id": "base_link", "source_timeout": 1.0, "scan": {"type": "scan", "topic": "scan"}}
    own["footprint"] = {"type": "circle", "radius": 0.3, "action_type": "approach", "sources_names": ["scan"]}
    own |= {name: ours[name] for name in (*ours["polygons"], *ours["observation_sources"])}
    own |= {"polygons": ["footprint", *ours["polygons"]], "observation_sources": ["scan", *ours["observation_sources"]]}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump({"collision_monitor": {"ros__parameters": own}}))
    start(loop, f"monitor_params_file:={tmp_path / 'own.yaml'}")
    assert in_each_seed(loop, scene) == {}


def test_it_turns_away_from_a_plain_wall_and_drives_on(loop):
    def scene(random):
        x, driver = random.uniform(0.4, 0.9), Driver(FAR_GOAL)
        while np.hypot(loop.robot.x, loop.robot.y) < 1 and loop.time_s < 15:
            loop.drive(driver, walls=[Wall(x - 3j, x + 3j)])
        return (loop.time_s >= 15 or loop.robot.x > x - 0.3) and f"it is at {loop.robot}"

    start(loop)
    assert in_each_seed(loop, scene) == {}


def half_covered(picture):
    picture[:, :320] = 12 + picture[:, :320] % 3
    return picture


@pytest.mark.parametrize(
    "spoil", [lambda picture: 12 + picture % 3, half_covered, lambda _: None], ids=["covered", "half covered", "dead"]
)
def test_it_does_not_drive_forward_while_the_camera_fails_and_goes_on_afterwards(loop, spoil):
    def scene(random):
        driver, from_s, speeds = Driver(FAR_GOAL), random.uniform(0.5, 1), []
        while loop.time_s < from_s:
            loop.drive(driver)
        while loop.time_s < from_s + 5:
            loop.drive(driver, spoil=spoil)
            speeds += [loop.speed] * (loop.time_s > from_s + GRACE_S)
        while not loop.speed and loop.time_s < from_s + 10:
            loop.drive(driver)
        return (any(speeds) and "it drove") or (not loop.speed and "it does not go on")

    start(loop)
    assert in_each_seed(loop, scene) == {}


@pytest.mark.parametrize("is_managed", [False, True])
def test_it_stands_while_a_node_is_dead_and_goes_on_afterwards(loop, tmp_path, is_managed):
    nodes = iter(["detector", "localiser", "validator", "reidentifier", "collision_monitor"] * len(SEEDS))

    def scene(_):
        driver = Driver(FAR_GOAL)
        loop.kill(next(nodes))
        while loop.time_s < GRACE_S + 0.2 or (not loop.speed and loop.time_s < 200):
            loop.drive(driver)
            if loop.speed and loop.cloud_age_s > GRACE_S:
                return "it drove"
        return not loop.speed and "it does not go on"

    loop.launch("moving_camera.launch.py", f"autostart:={not is_managed}")
    loop.launch("collision_monitor.launch.py")
    if is_managed:
        (tmp_path / "manager.yaml").write_text(
            re.search(r"```yaml\n(.*?)```", (ROOT / "docs/stack.md").read_text(), re.S)[1]
        )
        loop.run(
            "nav2_lifecycle_manager",
            "lifecycle_manager",
            "-r",
            "__node:=lifecycle_manager_people",
            "--params-file",
            tmp_path / "manager.yaml",
        )
    assert in_each_seed(loop, scene) == {}


def test_following_it_stops_for_somebody_who_crosses_and_then_follows_the_same_target(loop):
    client = ActionClient(loop.rig.node, nav2_actions.FollowObject, "follow_object")

    def scene(random):
        (who, other), side = random.permutation(list(WHERE))[:2], random.choice([-1, 1])
        while loop.time_s < 1:
            loop.step([Walker(who, 3, 0)], wish=(0, 0))
        if not loop.rig.call(topics.FOLLOW, id=0).success:
            return "nobody to follow"
        goal = client.send_goal_async(nav2_actions.FollowObject.Goal(pose_topic="/pedestrians/target"))
        crossing_x, nearest_m, has_stopped, misses_m = None, np.inf, False, []
        while loop.time_s < 15:
            target = Walker(who, 3 + 0.5 * min(loop.time_s - 1, 11), 0)
            crossing_x = crossing_x or (loop.time_s > 4 and loop.robot.x + 2.4)
            way_m = np.interp(loop.time_s, (4, 5.5, 7.5, 12), (2, 0, 0, -5))  # they linger in its path
            loop.step([target, crossing := Walker(other, crossing_x or 0, side * (way_m if crossing_x else 50))])
            nearest_m, has_stopped = (
                min(nearest_m, loop.range_m(crossing)),
                has_stopped or (way_m == 0 and not loop.speed),
            )
            if loop.camera.is_answered(loop.targets):
                misses_m.append(
                    abs(complex(loop.targets[-1].pose.position.x - target.x, loop.targets[-1].pose.position.y))
                )
        goal.result().cancel_goal_async()
        loop.rig.call(topics.UNFOLLOW)
        is_right = nearest_m > 1 and has_stopped and max(misses_m) < 1 and loop.range_m(target) < 3.2
        return not is_right and f"{nearest_m=:.2f} {has_stopped=} {max(misses_m)=:.2f} {loop.range_m(target)=:.2f}"

    loop.launch("moving_camera.launch.py")
    loop.launch("following.launch.py")
    loop.rig.until(lambda: "Managed nodes are active" in loop.rig.log and client.server_is_ready(), loop.step)
    assert in_each_seed(loop, scene) == {}


def cheapest_path(grid, start, goal):
    """Places along it, at NavFn's cost of a cell."""
    costs, info = np.array(grid.data, float), grid.info
    rows, columns = np.divmod(np.arange(len(costs)), info.width)
    places = (
        complex(info.origin.position.x, info.origin.position.y) + (columns + 1j * rows + 0.5 + 0.5j) * info.resolution
    )
    steps = grid_to_graph(info.height, info.width)
    steps = ((steps @ steps).tocsr() > 0).multiply(1.0).tocoo()
    steps.data = np.abs(places[steps.row] - places[steps.col]) * (50 + 0.8 * 2.52 * costs[steps.col])
    first, last = (np.abs(places - end).argmin() for end in (start, goal))
    path, previous = [last], dijkstra(steps, indices=first, return_predecessors=True)[1]
    while path[-1] != first:
        path.append(previous[path[-1]])
    return places[path[::-1]]


def test_a_path_on_the_costmap_is_one_that_the_monitor_allows_and_a_pause_leaves_it_current(loop):
    grids = loop.rig.listen(topics.Topic("global_costmap/costmap", "nav_msgs/OccupancyGrid", ""))

    def scene(random):
        walker = Walker(random.choice(list(WHERE)), random.uniform(3, 4.5), random.uniform(-0.5, 0.5))
        while loop.time_s < 1.5:
            loop.step([walker], wish=(0, 0))
        grids.clear()
        loop.rig.until(lambda: len(grids) > 1, lambda: loop.step([walker], wish=(0, 0)), 0)
        path = cheapest_path(grids[-1], 0, 7.5)
        while loop.robot.x < walker.x + 0.5 and loop.time_s < 40:
            here = np.abs(path - complex(loop.robot.x, loop.robot.y)).argmin()
            loop.drive(Driver((path[here + 3].real, path[here + 3].imag)), [walker])
        return loop.time_s >= 40 and f"it is stopped at {loop.robot}"

    start(loop)
    names = "-r", "__node:=global_costmap", "-r", "__ns:=/global_costmap"
    options = "-p", "use_sim_time:=true", "-p", "always_send_full_costmap:=true", "-p", "publish_frequency:=5.0"
    loop.run("nav2_costmap_2d", "nav2_costmap_2d", *names, *options, "--params-file", ROOT / "config/nav2_costmap.yaml")
    managed = "-p", "node_names:=[global_costmap/global_costmap]", "-p", "autostart:=true", "-p", "bond_timeout:=0.0"
    loop.run("nav2_lifecycle_manager", "lifecycle_manager", *managed)
    assert in_each_seed(loop, scene) == {}
    for _ in range(30):
        loop.step(spoil=lambda _: None)
    assert "observation buffer has not been updated" not in loop.rig.log
