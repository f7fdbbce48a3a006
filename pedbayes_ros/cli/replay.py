"""`pedbayes replay`."""

import click

from pedbayes_ros.cli.options import open_input, positive, source_options
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.source import SourceOptions


@click.command()
@click.argument("address", metavar="INPUT")
@click.option("--rate", type=float, default=1.0, callback=positive, help="A factor on the recorded speed.")
@click.option("--loop", is_flag=True, help="Start again at the end, until interrupted.")
@click.option("--lockstep", is_flag=True, help="Send each frame when the nodes have answered the last, and drop none.")
@source_options
def replay(address: str, rate: float, loop: bool, lockstep: bool, source: SourceOptions) -> None:
    """Publish INPUT on /camera/image_raw and /camera/camera_info, once somebody listens."""
    sequence = open_input(address, source)
    try:
        from pedbayes_ros.ros.replayer import replay_sequence
    except ImportError as error:
        advice = "source the workspace's install/setup.bash, or .venv/ros.bash after `make setup`"
        raise InputError(f"replay needs ROS 2 and this package's messages ({error}): {advice}") from None
    replay_sequence(sequence, rate, loop, lockstep)
