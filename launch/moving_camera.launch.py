"""People from any camera."""

from pedbayes_ros.ros.launching.description import describe


def generate_launch_description():
    return describe("moving")
