"""The `pedbayes` command."""

import sys

import click
import cv2

from pedbayes_ros.cli.bag import bag
from pedbayes_ros.cli.evaluate import evaluate
from pedbayes_ros.cli.replay import replay
from pedbayes_ros.cli.run import run
from pedbayes_ros.cli.stopping import interrupt_on_signals
from pedbayes_ros.cli.train import train
from pedbayes_ros.cli.video import video
from pedbayes_ros.core.errors import InputError


@click.group(
    commands=[run, evaluate, video, train, bag, replay], context_settings={"help_option_names": ["-h", "--help"]}
)
def pedbayes() -> None:
    """Find, place and follow people in one camera's pictures.

    INPUT is a MOTChallenge folder, an ETHZ or CAVIAR sequence, a folder of images, a video, or a ROS 1 or ROS 2 bag.
    For `run` and `replay` it may also be a webcam, such as 0 or /dev/video0, or a stream's URL.
    """


def main() -> None:
    interrupt_on_signals()
    cv2.setNumThreads(1)
    try:
        pedbayes(prog_name="pedbayes")
    except (InputError, OSError) as error:
        sys.exit(f"pedbayes: {error}")
