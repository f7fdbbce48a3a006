"""The `reidentifier` node, which also serves Nav2, RViz and other tools."""

from typing import Any

from std_msgs.msg import Header

from pedbayes_ros import recipes
from pedbayes_ros.appearance.appearance import AppearanceSettings
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.frame import Frame
from pedbayes_ros.core.people import People
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.core.scene import Status
from pedbayes_ros.output.drawing import Painter
from pedbayes_ros.output.obstacles import obstacles, paths
from pedbayes_ros.output.records import people_records
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.inputs.stamps import CloudAge
from pedbayes_ros.ros.messages import standard
from pedbayes_ros.ros.messages.hri import Bodies
from pedbayes_ros.ros.messages.images import image_message
from pedbayes_ros.ros.messages.markers import marker_array
from pedbayes_ros.ros.messages.world import people_message, target_message, world_header
from pedbayes_ros.ros.node.base import Process, unique_start
from pedbayes_ros.ros.node.handover import Parcel
from pedbayes_ros.ros.node.running import run
from pedbayes_ros.ros.node.stage import StageNode
from pedbayes_ros.ros.settings import ModelSettings, OutputSettings
from pedbayes_ros.tracking.tracker import Tracker, TrackerSettings, World


class ReidentifierNode(StageNode):
    NAME = "reidentifier"
    SETTINGS = (ModelSettings, TrackerSettings, AppearanceSettings, OutputSettings)
    INPUTS = (topics.SCORED, topics.FRAME, topics.POSE)
    OUTPUTS = (
        topics.TRACKED,
        topics.PEOPLE,
        topics.OBSTACLES,
        topics.PATHS,
        topics.TARGET,
        topics.MARKERS,
        topics.DEBUG_IMAGE,
        topics.DETECTIONS_2D,
    )
    SERVICES = (topics.FOLLOW, topics.UNFOLLOW)

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        settings = self.settings.of(AppearanceSettings), self.settings.of(TrackerSettings)
        self.stage: Tracker = recipes.tracker(self.model, *settings, unique_start())
        self._painter, self._target = Painter(self.model), 0
        self._people: People | None = None
        self._cloud_age, self._bodies = CloudAge(), Bodies(self) if self.settings.of(OutputSettings).hri else None
        self.create_service(topics.FOLLOW.load("srv"), topics.FOLLOW.name, self._follow)
        self.create_service(topics.UNFOLLOW.load("srv"), topics.UNFOLLOW.name, self._unfollow)

    def _follow(self, request: Any, response: Any) -> Any:
        try:
            self._target = self.stage.follow(request.id)
            response.success, response.id, response.message = True, self._target, f"following {self._target}"
        except InputError as error:
            response.message = str(error)
        return response

    def _unfollow(self, _request: Any, response: Any) -> Any:
        response.success = True
        response.message = "no longer following" if self.stage.target.is_chosen else "nobody was followed"
        self.stage.target.release()
        return response

    def update(self, parcel: Parcel) -> dict[str, object]:
        frame, detections, header = parcel.frame, parcel.detections, parcel.origin.header
        world = self.stage.update(frame, detections)
        self._people, self._target = world.people, world.target
        self._publish(world, frame, header)
        return {
            "tracked": len(world.tracked),
            "people": len(world.people),
            "people_frame": world_header(detections.scene, header).frame_id,
            "obstacles_age_ms": round(1e3 * self._cloud_age.worst_s),
            "remembered": self.stage.remembered,
            "target": world.target or ("lost" if self.stage.target.is_chosen else "none"),
        }

    def _publish(self, world: World, frame: Frame, header: Header) -> None:
        people = world.people
        if people.scene.camera and self.wanted(topics.OBSTACLES):
            self.out[topics.OBSTACLES].publish(standard.point_cloud(obstacles(people), people.scene, header))
            self._cloud_age.add(self.get_clock().now().nanoseconds, people.scene.stamp_ns)
        if people.scene.camera and self.wanted(topics.PATHS):
            points = paths(people, self.settings.of(OutputSettings).foresight_s)
            self.out[topics.PATHS].publish(standard.point_cloud(points, people.scene, header))
        self.hand_over(topics.TRACKED, world.tracked, header)
        if self.wanted(topics.PEOPLE):
            self.out[topics.PEOPLE].publish(people_message(people, header))
        if world.target and world.target in people.id.tolist():
            self.out[topics.TARGET].publish(target_message(people[people.id == world.target], header))
        if self.wanted(topics.DETECTIONS_2D):
            self.out[topics.DETECTIONS_2D].publish(standard.detections_2d(world.tracked, header))
        if self._bodies and self._bodies.listing.get_subscription_count() and people.scene.status != Status.BLIND:
            self._bodies.publish(world, header)  # a list has no status, so a blind one would read as "nobody"
        if self.wanted(topics.MARKERS):
            self.out[topics.MARKERS].publish(marker_array(people, header))
        if self.wanted(topics.DEBUG_IMAGE):
            picture = self._painter.paint(frame, world.tracked, people, world.target)
            self.out[topics.DEBUG_IMAGE].publish(image_message(picture, header))

    def check(self) -> list[Problem]:
        problems, is_following = super().check() + self._cloud_age.check(), self.stage.target.is_chosen
        if (people := self._people) is None:
            return problems
        if not people.scene.camera and (self.wanted(topics.OBSTACLES) or is_following):
            problems.append(
                Problem("withheld", "no obstacles are sent without positions: see the detector's diagnostics")
            )
        for one in people_records(people[people.seconds_since_seen > self.settings.of(TrackerSettings).hold_s]):
            place = "({:.1f}, {:.1f}, {:.1f})".format(*one["position"])
            problems.append(Problem("held", f"somebody may still be at {place}: back away, so that the camera sees it"))
        if is_following and not self._target:
            problems.append(Problem("lost", "the target is lost, and is sent again once they are surely recognised"))
        return problems


def main() -> None:
    run(ReidentifierNode)
