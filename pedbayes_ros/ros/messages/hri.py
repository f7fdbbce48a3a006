"""People as the bodies of REP-155."""

from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from std_msgs.msg import Header

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.people import People
from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.world import fill_pose, world_header
from pedbayes_ros.scene.body import BODY_HEIGHT_M
from pedbayes_ros.tracking.tracker import World

PARTS = (
    topics.Topic("roi", "hri_msgs/NormalizedRegionOfInterest2D", ""),
    topics.Topic("posture", "hri_msgs/BodyPosture", ""),
)
# The name of each posture's constant, and the heights of hips and head as shares of the stature.
POSTURES = {"standing": ("STANDING", 0.52, 0.94), "sitting": ("SITTING", 0.28, 0.7), "lying": ("LAYING", 0.07, 0.07)}
POSTURES["unknown"] = "OTHER", *POSTURES["standing"][1:]


class Bodies:
    """Each has topics of its own, for as long as it is listed."""

    def __init__(self, node: Node) -> None:
        if topics.BODIES.load() is None:
            raise InputError("hri:=true needs the ROS package hri_msgs: install it")
        self._node, self._publishers = node, dict[int, list[Any]]()
        self.listing, self._tf = (node.create_publisher(one.load(), one.name, 10) for one in (topics.BODIES, topics.TF))

    def publish(self, world: World, header: Header) -> None:
        tracked, people = world.tracked, world.people[world.people.id > 0]
        ids = sorted({*tracked.id.tolist(), *people.id.tolist()})
        self._keep_publishers_of(ids)
        self.listing.publish(topics.BODIES.load()(header=header, ids=[f"p{person}" for person in ids]))

        view, (region, posture) = tracked.scene.view, (part.load() for part in PARTS)
        boxes = view.boxes_in_source(tracked.boxes) / np.tile(view.source_size, 2)
        for person, (x, y, width, height), c in zip(
            tracked.id.tolist(), boxes.tolist(), tracked.probability.tolist(), strict=True
        ):
            self._publishers[person][0].publish(
                region(header=header, xmin=x, ymin=y, xmax=x + width, ymax=y + height, c=c)
            )
        for person, name in zip(people.id.tolist(), people.posture, strict=True):
            self._publishers[person][1].publish(posture(header=header, posture=getattr(posture, POSTURES[name][0])))
        self._tf.publish(topics.TF.load()(transforms=_frames(people, header)))

    def _keep_publishers_of(self, ids: list[int]) -> None:
        for person in self._publishers.keys() - ids:
            for publisher in self._publishers.pop(person):
                self._node.destroy_publisher(publisher)
        for person in ids - self._publishers.keys():
            names = (f"/humans/bodies/p{person}/{part.name}" for part in PARTS)
            self._publishers[person] = [
                self._node.create_publisher(p.load(), n, 1) for p, n in zip(PARTS, names, strict=True)
            ]


def _frames(people: People, header: Header) -> list[TransformStamped]:
    """Somebody who walks faces that way. Anybody else is taken to face the camera."""
    scene, found = people.scene, []
    for i, person in enumerate(people.id.tolist()):
        forward = people.velocity[i] if people.is_moving[i] else -people.position[i]
        for part, share in zip(("body", "head"), POSTURES[people.posture[i]][1:], strict=True):
            frame = TransformStamped(header=world_header(scene, header), child_frame_id=f"{part}_p{person}")
            place = people.position[i] - share * (people.height_m[i] or BODY_HEIGHT_M) * scene.ground.down
            fill_pose(frame.transform.translation, frame.transform.rotation, place, forward, scene)
            found.append(frame)
    return found
