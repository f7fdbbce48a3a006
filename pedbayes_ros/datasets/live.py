"""A webcam or a stream. Its frames are stamped as they arrive, and the newest wins."""

import itertools
import re
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets import video
from pedbayes_ros.datasets.sequence import Shot

ENDING_S = 1.0  # how long a read may hold up the end


def is_webcam(address: str) -> bool:
    return bool(re.fullmatch(r"\d\d?|/dev/(video\d+|v4l/.+)", address))


def is_url(address: str) -> bool:
    return bool(re.match(r"\w+://", address))


def name_of(address: str) -> str:
    """Without a password."""
    return re.sub(r"//[^/]*@", "//", address)


def connect(address: str) -> cv2.VideoCapture:
    capture = video.opened(address) if is_url(address) else cv2.VideoCapture(_device(address))
    if not capture.isOpened():
        advice = "check its address" if is_url(address) else "check that it is plugged in, and free"
        raise InputError(
            f"cannot open {'the stream' if is_url(address) else 'the webcam'} {name_of(address)}: {advice}"
        )
    return capture


def live_shots(capture: cv2.VideoCapture, name: str) -> Iterator[Shot]:
    newest: deque[Shot] = deque(maxlen=1)
    has_news, is_over = threading.Event(), threading.Event()

    def receive() -> None:
        for number in itertools.count(1):
            found, image = capture.read()
            if not found or is_over.is_set():
                break
            newest.append(Shot(number, time.time_ns(), partial(np.asarray, image)))
            has_news.set()
        is_over.set()
        has_news.set()

    receiver = threading.Thread(target=receive, daemon=True)
    receiver.start()
    try:
        while newest or not is_over.is_set():
            if newest:
                yield newest.pop()
            else:
                has_news.wait()
                has_news.clear()
        print(f"{name} has stopped sending frames", file=sys.stderr)
    finally:
        is_over.set()
        receiver.join(ENDING_S)


def _device(address: str) -> int | str:
    return int(address) if address.isdigit() else address
