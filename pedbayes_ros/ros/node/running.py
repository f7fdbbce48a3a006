"""A process of nodes, from its command line to its exit. Each node has a thread and an executor of its own."""

import itertools
import signal
import sys
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from pedbayes_ros.core.errors import REFUSED, InputError, Refusal
from pedbayes_ros.core.problems import Problem
from pedbayes_ros.ros.launching.graph import NODES, PARAMETER_FILE, STAY_IF_REFUSED
from pedbayes_ros.ros.node import fast_dds, parameter_files
from pedbayes_ros.ros.node.base import STEADY_CLOCK, BaseNode, Process
from pedbayes_ros.ros.node.health import PERIOD_S, Health

# Python's 5 ms would keep the detector waiting for that long after each kernel, while a later node computes.
THREAD_SWITCH_S = 0.0005


def launch_arguments() -> dict[str, str]:
    words = itertools.takewhile(lambda word: word != "--ros-args", sys.argv[1:])
    return {name: value for name, _, value in (word.partition("=") for word in words)}


def run(*kinds: type[BaseNode]) -> None:
    arguments, signalled = launch_arguments(), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: signalled.set())
    cv2.setNumThreads(1)
    sys.setswitchinterval(THREAD_SWITCH_S)
    try:
        with fast_dds.own_profile(sends_frames=kinds[0].NAME == "detector"):
            nodes = _started(kinds, arguments)
        _spin(nodes, signalled)
    except (InputError, Refusal) as error:
        print(f"refused: {error}", file=sys.stderr, flush=True)
        if STAY_IF_REFUSED not in arguments:
            sys.exit(REFUSED)
        _spin([_herald(kinds[0].NAME, str(error))], signalled)
    finally:
        rclpy.try_shutdown()


def _started(kinds: Sequence[type[BaseNode]], arguments: Mapping[str, str]) -> list[BaseNode]:
    process, nodes = Process(arguments, has_all_nodes=len(kinds) > 1), []
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        nodes = [kind(process) for kind in kinds]
    except RuntimeError as error:  # rclpy's, for a parameter file or a topic's name that it cannot parse
        raise InputError(str(error)) from None
    if PARAMETER_FILE in arguments:
        _name_unmatched_sections(arguments[PARAMETER_FILE], nodes[0])
    for node in nodes:
        node.start()
    return nodes


def _name_unmatched_sections(path: str, node: BaseNode) -> None:
    names = [f"{node.get_namespace().rstrip('/')}/{name}" for name in NODES["static"]]
    for address in parameter_files.unmatched_sections(path, names):
        if node.NAME == "detector":
            node.health.note(f"the section {address} of {path} matches none of {', '.join(names)}", is_warning=True)


def _herald(name: str, reason: str) -> Node:
    """Stands in for a node that has refused. It takes the namespace and nothing else from the command line."""
    rclpy.try_shutdown()
    namespace = [word for given in sys.argv if given.startswith("__ns:=") for word in ("-r", given)]
    rclpy.init(args=["--ros-args", *namespace], signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name)
    health, problem = Health(node), Problem("refused", f"refused to start: {reason}", is_error=True)
    node.create_timer(PERIOD_S, lambda: health.report([problem]), clock=STEADY_CLOCK)
    return node


def _spin(nodes: Sequence[Node], signalled: threading.Event) -> None:
    """Until a signal comes or a node raises. Each node's timer wakes its executor often enough to see that."""
    failed = threading.Event()

    def spin(node: Node) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            while not signalled.is_set() and not failed.is_set():
                executor.spin_once()
        finally:
            failed.set()
            executor.shutdown()  # left to the garbage collector, it may print a traceback

    try:
        with ThreadPoolExecutor(len(nodes)) as pool:
            list(pool.map(spin, nodes))
    finally:
        for node in nodes:
            node.destroy_node()
