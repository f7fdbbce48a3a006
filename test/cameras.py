"""What camera drivers make of a picture."""

from types import SimpleNamespace

import cv2
import numpy as np

from pedbayes_ros.intake.admission import Admission, AdmissionSettings

ENCODINGS = ["rgb8", "bgr8", "bgra8", "rgba8", "mono8", "mono16", "yuv422", "yuv422_yuy2", "nv21"]
ENCODINGS += [f"bayer_{pattern}8" for pattern in ("rggb", "bggr", "gbrg", "grbg")] + ["bayer_rggb16"]


def blindness(image):
    admission = Admission(AdmissionSettings())
    admission.update(image, 1, None)
    return admission.blindness


def encoded(image, encoding, padding=0):
    """The fields of a `sensor_msgs/Image`."""
    pixels = _pixels(image, encoding)
    rows = np.pad(np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    height, width = image.shape[:2]
    return SimpleNamespace(
        encoding=encoding, width=width, height=height, step=rows.shape[1], is_bigendian=0, data=rows.tobytes()
    )


def _pixels(image, encoding):
    if encoding.endswith("16"):
        return _pixels(image, encoding[:-2] + "8").astype("<u2") * 257
    if encoding.startswith("bayer"):
        mosaic = np.empty(image.shape[:2], np.uint8)
        for place, letter in enumerate(encoding[6:10]):
            mosaic[place // 2 :: 2, place % 2 :: 2] = image[place // 2 :: 2, place % 2 :: 2, "bgr".index(letter)]
        return mosaic
    if encoding in ("yuv422", "yuv422_yuy2", "nv21"):
        planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
        y, (u, v) = planes[: len(image)], planes[len(image) :].reshape(2, len(image) // 2, -1)
        if encoding == "nv21":
            return np.vstack([y, np.dstack([v, u]).reshape(len(u), -1)])
        chroma = np.dstack([u, v]).reshape(len(u), -1).repeat(2, axis=0)
        return np.dstack([chroma, y] if encoding == "yuv422" else [y, chroma])
    conversions = {"rgb8": "BGR2RGB", "bgra8": "BGR2BGRA", "rgba8": "BGR2RGBA", "mono8": "BGR2GRAY"}
    return image if encoding == "bgr8" else cv2.cvtColor(image, getattr(cv2, f"COLOR_{conversions[encoding]}"))
