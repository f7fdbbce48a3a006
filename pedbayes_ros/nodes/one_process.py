"""All nodes in one process."""

from pedbayes_ros.nodes.background import BackgroundNode
from pedbayes_ros.nodes.detector import DetectorNode
from pedbayes_ros.nodes.localiser import LocaliserNode
from pedbayes_ros.nodes.reidentifier import ReidentifierNode
from pedbayes_ros.nodes.validator import ValidatorNode
from pedbayes_ros.ros.node.running import launch_arguments, run


def main() -> None:
    is_static = launch_arguments().get("use_foreground", "").lower() == "true"
    background = [BackgroundNode] if is_static else []
    run(DetectorNode, *background, LocaliserNode, ValidatorNode, ReidentifierNode)
