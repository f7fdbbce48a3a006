"""People from a camera that never moves, with foreground evidence."""

from pedbayes_ros.ros.launching.description import describe


def generate_launch_description():
    return describe("static")
