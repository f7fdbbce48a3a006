"""What another camera, other light and a turning robot do to a picture."""

import cv2
import numpy as np
import torch

from pedbayes_ros.core.arrays import Array


def through_a_lens(picture: Array, rng: np.random.Generator) -> Array:
    choice = rng.random()
    if choice < 0.15:
        return cv2.blur(picture, (2 * int(rng.integers(1, 7)) + 1, 1))
    if choice < 0.25:
        return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 2))
    if choice < 0.33:
        packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 80))])[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return picture


def in_other_light(pictures: torch.Tensor) -> torch.Tensor:
    """Saturation, white balance, exposure, gamma, dusk and noise. From bytes (N, height, width, 3)."""

    def uniform() -> torch.Tensor:
        return torch.rand(len(pictures), 1, 1, 1, device=pictures.device)

    def normal(channels: int = 1) -> torch.Tensor:
        return torch.randn(len(pictures), 1, 1, channels, device=pictures.device)

    levels, is_colour = pictures / 255, uniform() > 0.1
    levels = torch.lerp(levels.mean(-1, keepdim=True), levels, is_colour * (0.4 + 1.2 * uniform()))
    levels = (levels * (0.25 * normal() + is_colour * 0.08 * normal(3)).exp()).clamp_(0, 1) ** (0.3 * normal()).exp()
    contrast = torch.where(uniform() < 0.07, 0.08 + 0.3 * uniform(), 1)
    noise_sigma = (uniform() < 0.3) * 7 * uniform() * contrast.sqrt()
    return 255 * contrast * levels + noise_sigma * torch.randn_like(levels)
