"""People as RViz markers."""

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.output.drawing import colour_of, label_of
from pedbayes_ros.output.obstacles import ellipses, placed
from pedbayes_ros.scene.body import BODY_HEIGHT_M


def marker_array(people: Detections, header: Header) -> MarkerArray:
    """They replace all earlier markers, and vanish after a second if nothing follows."""
    people, axes = placed(people), people.scene.view.axes
    up, markers = -people.scene.ground.down @ axes, [Marker(header=header, action=Marker.DELETEALL)]
    for i, (person, ellipse) in enumerate(zip(people.id.tolist(), ellipses(people), strict=True)):
        foot, velocity = people.position[i] @ axes, people.velocity[i] @ axes
        label = Marker(ns="id", type=Marker.TEXT_VIEW_FACING, text=label_of(person), scale=Vector3(z=0.3))
        label.pose.position = _points(foot + up * (BODY_HEIGHT_M + 0.2))[0]
        own = [
            label,
            Marker(
                ns="body", type=Marker.LINE_STRIP, points=_points(foot, foot + up * BODY_HEIGHT_M), scale=Vector3(x=0.3)
            ),
            Marker(ns="ellipse", type=Marker.LINE_STRIP, points=_points(*ellipse, ellipse[0]), scale=Vector3(x=0.03)),
        ]
        if np.isfinite(velocity).all():
            shaft_and_head = Vector3(x=0.05, y=0.12)
            own.append(
                Marker(ns="velocity", type=Marker.ARROW, points=_points(foot, foot + velocity), scale=shaft_and_head)
            )
        blue, green, red = (value / 255 for value in colour_of(person))
        for marker in own:
            marker.header, marker.id, marker.lifetime = header, person % 2**31, Duration(sec=1)
            marker.color = ColorRGBA(r=red, g=green, b=blue, a=0.4 if people.seconds_since_seen[i] else 0.9)
        markers += own
    return MarkerArray(markers=markers)


def _points(*points: Array) -> list[Point]:
    return [Point(x=x, y=y, z=z) for x, y, z in np.array(points).tolist()]
