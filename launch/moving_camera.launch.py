"""People from any camera."""

from pedbayes_ros.ros.launching import describe


def generate_launch_description():
    return describe("moving")
