"""People as RViz markers, in the world frame."""

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.people import People
from pedbayes_ros.output.lettering import colour_of, label_of
from pedbayes_ros.output.obstacles import ellipses
from pedbayes_ros.ros.messages.world import world_header
from pedbayes_ros.scene.body import BODY_HEIGHT_M


def marker_array(people: People, header: Header) -> MarkerArray:
    """They replace all earlier markers, and vanish after a second if nothing follows."""
    header, up = world_header(people.scene, header), -people.scene.ground.down

    def points(*in_camera: Array) -> list[Point]:
        return [Point(x=x, y=y, z=z) for x, y, z in people.scene.to_world.to_parent(np.array(in_camera)).tolist()]

    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for i, (person, ellipse) in enumerate(zip(people.id.tolist(), ellipses(people), strict=True)):
        foot = people.position[i]
        head = foot + up * (people.height_m[i] or BODY_HEIGHT_M)
        label = Marker(ns="id", type=Marker.TEXT_VIEW_FACING, text=label_of(person), scale=Vector3(z=0.3))
        label.pose.position = points(head + 0.2 * up)[0]
        own = [
            label,
            Marker(ns="body", type=Marker.LINE_STRIP, points=points(foot, head), scale=Vector3(x=0.3)),
            Marker(ns="ellipse", type=Marker.LINE_STRIP, points=points(*ellipse, ellipse[0]), scale=Vector3(x=0.03)),
        ]
        if people.is_moving[i]:
            arrow = points(foot, foot + people.velocity[i])
            own.append(Marker(ns="velocity", type=Marker.ARROW, points=arrow, scale=Vector3(x=0.05, y=0.12)))
        blue, green, red = (value / 255 for value in colour_of(person))
        for marker in own:
            marker.header, marker.id, marker.lifetime = header, person % 2**31 or -i - 1, Duration(sec=1)
            marker.color = ColorRGBA(r=red, g=green, b=blue, a=0.4 if people.seconds_since_seen[i] else 0.9)
        markers += own
    return MarkerArray(markers=markers)
