"""The one decoder: a camera's bytes, in any of ROS's common encodings, as 8-bit BGR."""

import io
import struct
import warnings
from typing import Any

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError

MAX_IMAGE_PIXELS = 50_000_000
JPEG_START = b"\xff\xd8\xff"
NO_PICTURE = "the data is no whole JPEG or PNG picture"
HOT_SHARE = 0.001  # of the pixels, which may be stuck far above the rest

# Encoding: bytes a channel, channels, conversion. OpenCV names a Bayer pattern from the pixel at (1, 1).
_BAYER = {"rggb": "BG", "bggr": "RG", "gbrg": "GR", "grbg": "GB"}
_COLOUR = {"mono": (1, "GRAY2BGR"), "bgr": (3, ""), "rgb": (3, "RGB2BGR"), "bgra": (4, "BGRA2BGR")}
_COLOUR |= {"rgba": (4, "RGBA2BGR")} | {f"bayer_{ros}": (1, f"Bayer{cv}2BGR") for ros, cv in _BAYER.items()}
ENCODINGS = {f"{name}{8 * depth}": (depth, *form) for name, form in _COLOUR.items() for depth in (1, 2)}
ENCODINGS |= {"8uc1": ENCODINGS["mono8"], "8uc3": ENCODINGS["bgr8"], "8uc4": ENCODINGS["bgra8"]}
ENCODINGS |= dict.fromkeys(("yuv422", "uyvy"), (1, 2, "YUV2BGR_UYVY"))
ENCODINGS |= dict.fromkeys(("yuv422_yuy2", "yuyv"), (1, 2, "YUV2BGR_YUY2"))
ENCODINGS |= {"nv21": (1, 1, "YUV2BGR_NV21"), "nv12": (1, 1, "YUV2BGR_NV12")}


def decode(message: Any) -> Array:
    """The picture in a `sensor_msgs` Image or CompressedImage, from rclpy or from a bag."""
    if not hasattr(message, "encoding"):
        return decode_compressed(bytes(message.data), message.format.partition(";")[0].strip().lower())
    if bytes(message.data[:3]) == JPEG_START:  # usb_cam may pass its JPEG on under a raw encoding's name
        data = bytes(message.data)
        if _jpeg_header(data)[0] == (message.width, message.height):
            return decode_compressed(data)
    return decode_raw(message)


def decode_raw(message: Any) -> Array:
    name, width, height, step = message.encoding.lower(), message.width, message.height, message.step
    if name in ("16uc1", "32fc1"):
        raise InputError(f"{message.encoding} is a depth image: use the camera's colour or mono topic")
    if name not in ENCODINGS:
        raise InputError(f"the encoding {message.encoding!r} is unknown: set the camera to bgr8, rgb8, mono8 or yuyv")
    check_size(width, height)
    depth, channels, conversion = ENCODINGS[name]
    planar = name.startswith("nv")
    if (conversion.startswith("YUV") and width % 2) or (planar and height % 2):
        raise InputError(f"{name} cannot have the odd size {width}x{height}")
    rows, row_bytes = height * 3 // 2 if planar else height, width * channels * depth
    if step < row_bytes:
        raise InputError(f"step is {step}, but a row of {width} {name} pixels takes {row_bytes} bytes")
    if len(message.data) < step * (rows - 1) + row_bytes:
        raise InputError(f"the image's data is too short for {width}x{height} {name} with step {step}")
    kind = np.dtype(f"{'>' if message.is_bigendian else '<'}u{depth}")
    pixels: Array = np.ndarray((rows, width, channels), kind, message.data, strides=(step, channels * depth, depth))
    pixels = eight_bit(pixels)
    if conversion == "RGB2BGR" and width == height == 1:  # OpenCV 4.5 fails on this one
        return pixels[..., ::-1].copy()
    return cv2.cvtColor(pixels, getattr(cv2, f"COLOR_{conversion}")) if conversion else pixels


def decode_compressed(data: bytes, source_encoding: str = "") -> Array:
    """The picture in an image file's bytes, whatever its name says. A Bayer camera's is a mosaic in one channel."""
    _check_header(data)
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:
        image = None
    if image is None or image.dtype.kind != "u":
        raise InputError(NO_PICTURE)
    image = eight_bit(image)
    if image.ndim == 3:
        return image
    is_mosaic = source_encoding.startswith("bayer") and source_encoding in ENCODINGS
    return cv2.cvtColor(image, getattr(cv2, f"COLOR_{ENCODINGS[source_encoding if is_mosaic else 'mono8'][2]}"))


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_IMAGE_PIXELS:
        raise InputError(f"the image is {width}x{height}; it must have from 1 to {MAX_IMAGE_PIXELS:,} pixels")


def eight_bit(pixels: Array) -> Array:
    """The top 8 of the bits in use: cameras put 10, 12 or 14 bits at either end of 16."""
    if pixels.itemsize == 1:
        return np.ascontiguousarray(pixels)
    sample = pixels[::3, ::3].ravel()
    rank = int((1 - HOT_SHARE) * (len(sample) - 1))
    used = int(np.partition(sample, rank)[rank]).bit_length()
    return np.minimum(pixels >> max(used + used % 2 - 8, 0), 255).astype(np.uint8)


def _check_header(data: bytes) -> None:
    """Refuses a huge picture before it is decoded, and a cut-off JPEG, whose missing part libjpeg would paint grey."""
    if data.startswith(b"\x89PNG") and len(data) >= 24:
        check_size(*struct.unpack_from(">II", data, 16))
    elif data.startswith(JPEG_START):
        size, end = _jpeg_header(data)
        if size:
            check_size(*size)
        if data.find(b"\xff\xd9", end) < 0:
            raise InputError("the JPEG is cut off")
    else:
        check_size(*_size_by_pillow(data))


def _jpeg_header(data: bytes) -> tuple[tuple[int, int] | None, int]:
    """The picture's size, and where the header ends."""
    at, size = 2, None
    while at + 9 <= len(data) and data[at] == 0xFF and data[at + 1] != 0xDA:
        marker, length, _, height, width = struct.unpack_from(">BHBHH", data, at + 1)
        if marker in (0xC0, 0xC1, 0xC2):
            size = width, height
        at += 1 if marker == 0xFF else 2 + length
    return size, at


def _size_by_pillow(data: bytes) -> tuple[int, int]:
    """OpenCV cannot read a header alone."""
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Image.open(io.BytesIO(data)).size
    except Image.DecompressionBombError:
        raise InputError(f"the image has far over {MAX_IMAGE_PIXELS:,} pixels") from None
    except (OSError, ValueError):
        raise InputError(NO_PICTURE) from None
