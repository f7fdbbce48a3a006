"""Pairs each camera image with its validated people, and publishes it on `people_image` with their boxes drawn."""

import contextlib

import cv2
import message_filters
import rclpy
from cv_bridge import CvBridge
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import Image

from pedbayes_ros.msg import DetectionArray


def on_pair(image, people):
    picture = bridge.imgmsg_to_cv2(image, "bgr8").copy()
    for person in people.detections:
        box = tuple(round(value) for value in (person.left, person.top, person.width, person.height))
        cv2.rectangle(picture, box, (0, 255, 0), 2)
    drawn = bridge.cv2_to_imgmsg(picture, "bgr8")
    drawn.header = image.header
    publisher.publish(drawn)


rclpy.init()
node, bridge = rclpy.create_node("image_with_detections"), CvBridge()
publisher = node.create_publisher(Image, "people_image", 10)
# For a best-effort camera, give its subscriber qos_profile=rclpy.qos.qos_profile_sensor_data.
images = message_filters.Subscriber(node, Image, "camera/image_raw")
validated = message_filters.Subscriber(node, DetectionArray, "pedestrians/validated")
# Detections keep their image's stamp, so the match is exact.
message_filters.TimeSynchronizer([images, validated], queue_size=30).registerCallback(on_pair)
with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
