"""What light, lenses and hands do to a picture. Each function takes one and gives another."""

import cv2
import numpy as np

RANDOM = np.random.default_rng(0)


def noisy(picture, sigma):
    noise = RANDOM.standard_normal(picture.shape, np.float32)
    return np.clip(picture + sigma * noise, 0, 255).astype(np.uint8)


def exposed(gain, sigma, haze=0):
    return lambda picture: noisy(gain * picture.astype(np.float32) + haze, sigma)


def smeared(length_px):
    return lambda picture: noisy(cv2.blur(picture, (length_px, 1)), 1.5)


def defocused(sigma_px):
    return lambda picture: noisy(cv2.GaussianBlur(picture, (0, 0), sigma_px), 1.5)


def covered(colour, sigma, share=1.0):
    """From the left, by something that is too near to be sharp. The corners are darker, as in any lens."""

    def cover(picture):
        rows, columns = (np.linspace(-1, 1, count) for count in picture.shape[:2])
        vignette = 1 - 0.2 * np.add.outer(rows**2, columns**2)
        hidden = np.s_[:, : round(share * len(columns))]
        spoilt = picture.copy()
        spoilt[hidden] = noisy(vignette[..., None] * np.broadcast_to(colour, 3), sigma)[hidden]
        return spoilt

    return cover


def no_signal(picture):
    caption = f"NO SIGNAL {RANDOM.integers(99)}"
    return cv2.putText(np.zeros_like(picture), caption, (20, 120), cv2.FONT_HERSHEY_SIMPLEX, 2.4, (255, 255, 255), 6)


READABLE = {
    "dim": exposed(0.12, 1),
    "dusk": exposed(0.2, 4),
    "fog": exposed(0.15, 1.5, haze=170),
    "noise": exposed(1, 15),
    "9 px of blur": smeared(9),
    "15 px of blur": smeared(15),
    "soft focus": defocused(3),
}
HOPELESS = {  # either answer will do
    "night": exposed(0.08, 6),
    "overexposed": exposed(4, 1),
    "35 px of blur": smeared(35),
    "out of focus": defocused(12),
}
SHOWING_NOTHING = {
    "hand": covered((35, 45, 110), 3),
    "tape": covered(128, 2),
    "cap, with gain": covered(14, 4),
    "paper": covered(225, 2),
    "nine tenths covered": covered((20, 22, 35), 2, share=0.9),
    "static": lambda picture: RANDOM.integers(0, 256, picture.shape, np.uint8),
    "no signal": no_signal,
}
