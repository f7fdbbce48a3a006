"""How people are named and coloured in pictures and markers."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array

WHITE = 255, 255, 255
FONT = cv2.FONT_HERSHEY_SIMPLEX


def colour_of(person: int) -> tuple[int, int, int]:
    """A BGR colour that is far from those of neighbouring ids."""
    hue = np.array([[[person * 67 % 180, 170, 255]]], np.uint8)
    blue, green, red = cv2.cvtColor(hue, cv2.COLOR_HSV2BGR)[0, 0].tolist()
    return blue, green, red


def label_of(person: int) -> str:
    """The id's last digits: the nodes count ids from the clock."""
    return f"#{person % 10_000}" if person else "new"


def write(canvas: Array, text: str, corner: tuple[int, int], colour: tuple[int, int, int]) -> None:
    cv2.putText(canvas, text, corner, FONT, 0.45, (0, 0, 0), 3, cv2.LINE_AA)
    cv2.putText(canvas, text, corner, FONT, 0.45, colour, 1, cv2.LINE_AA)
