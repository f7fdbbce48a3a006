"""People from a camera that never moves, with foreground evidence."""

from pedbayes_ros.nodes.launching import describe


def generate_launch_description():
    return describe("static")
