"""People from any camera."""

from pedbayes_ros.nodes.launching import describe


def generate_launch_description():
    return describe("moving")
