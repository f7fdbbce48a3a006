"""What other cameras, other light and a turning robot do to a picture."""

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array


def recoloured(image: Array, rng: np.random.Generator) -> Array:
    """Another saturation, white balance, exposure and gamma. One in ten is grey."""
    saturation = 0 if rng.random() < 0.1 else rng.uniform(0.4, 1.5)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    white_balance = rng.normal(0, 0.08, (3, 1)) if saturation else 0
    gain = np.exp(rng.normal(-0.05, 0.25) + white_balance)
    image = cv2.transform(np.ascontiguousarray(image), np.column_stack([gain * mix, np.full(3, rng.normal(0, 10))]))
    gamma = np.exp(rng.normal(0.03, 0.3))
    return cv2.LUT(image, (255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))


def smeared(image: Array, length_px: float, rng: np.random.Generator) -> Array:
    """Motion blur, mostly sideways, as a turn gives it."""
    angle = rng.normal(0, 0.1) if rng.random() < 0.8 else rng.uniform(0, np.pi)
    path = np.linspace(-0.5, 0.5, 40)[:, None] * length_px * np.array([np.sin(angle), np.cos(angle)])
    steps = np.round(path).astype(int)
    reach = np.abs(steps).max(axis=0)
    kernel = np.zeros(2 * reach + 1, np.float32)
    np.add.at(kernel, tuple((steps + reach).T), 1 / len(steps))
    return cv2.filter2D(image, -1, kernel)


def noisy(image: Array, sigma: float, rng: np.random.Generator) -> Array:
    noise = rng.integers(-127, 128, image.shape, np.int8)  # far cheaper to draw than a normal one
    return cv2.addWeighted(image, 1, noise, sigma / 73.6, 0, dtype=cv2.CV_8U)


def spoilt(image: Array, longest_blur_px: float, rng: np.random.Generator) -> Array:
    """In the order in which it happens: light, lens, sensor, compression."""
    image = recoloured(image, rng)
    lens = rng.random()
    if lens < 0.17:
        image = smeared(image, rng.uniform(0.2, 1) * longest_blur_px, rng)
    elif lens < 0.27:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.04, 0.2) * longest_blur_px)
    contrast = 1.0
    if rng.random() < 0.08:  # dusk or fog
        contrast = rng.uniform(0.08, 0.4)
        image = cv2.convertScaleAbs(image, alpha=contrast, beta=rng.choice([0, rng.uniform(0, 255 * (1 - contrast))]))
    if rng.random() < 0.3:
        image = noisy(image, rng.uniform(1, 9) * contrast**0.5, rng)
    if rng.random() < 0.2 and contrast == 1:
        packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])[1]
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return image
