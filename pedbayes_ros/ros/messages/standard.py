"""People as the types that other packages read."""

import array
from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.detections import Detections
from pedbayes_ros.core.scene import Scene
from pedbayes_ros.output.records import records

_FIELDS = [PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1) for i, name in enumerate("xyz")]


def point_cloud(points: Array, scene: Scene, header: Header) -> PointCloud2:
    points = scene.to_header.to_parent(points).astype("<f4")
    cloud = PointCloud2(header=header, height=1, width=len(points), fields=_FIELDS, point_step=12, is_dense=True)
    cloud.row_step, cloud.data = points.nbytes, array.array("B", points.tobytes())
    return cloud


def detections_2d(people: Detections, header: Header) -> Any:
    from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

    message = Detection2DArray(header=header)
    for record in records(people):
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = "person", record["probability"]
        point = result.pose.pose.position
        point.x, point.y, point.z = record["position"]
        result.pose.covariance = np.pad(np.reshape(record["position_covariance"], (3, 3)), (0, 3)).ravel()
        one = Detection2D(header=header, id=str(record["id"]), results=[result])
        one.bbox.size_x, one.bbox.size_y = record["width"], record["height"]
        one.bbox.center.position.x = record["left"] + record["width"] / 2
        one.bbox.center.position.y = record["top"] + record["height"] / 2
        message.detections.append(one)
    return message
