"""The detector's settings."""

from dataclasses import dataclass

from pedbayes_ros.core.settings import Settings, setting

MAX_CANDIDATES = 300


@dataclass
class DetectorSettings(Settings):
    detector: str | None = setting(
        None,
        "What proposes the candidates. If unset, the person network; or HOG, with a model of the paper's recipe.",
        choices=("network", "hog", "ism", "onnx", "external"),
        is_fixed=True,
    )
    detector_model: str = setting("", "The ONNX file of the `onnx` detector.", is_fixed=True)
    min_height_px: float = setting(
        48.0, "The shortest person to look for, in the shrunk frame. Raising it saves time and costs range.", (32, 400)
    )
    second_looks: int | None = setting(None, "It has no effect, and gives a warning: its stage is gone.", (4, 300))
    external_width: float = setting(
        0.0, "The width of the picture that `external` boxes are in: 0 for the camera's own, 1 if normalised.", (0, 1e5)
    )
    external_height: float = setting(0.0, "Its height.", (0, 1e5))
    external_fit: str = setting(
        "stretched",
        "How the camera's image was fitted into it. `padded` is at the right or below, and `centred` on both sides.",
        choices=("stretched", "padded", "centred", "cropped"),
    )
    external_corners: bool = setting(False, "In place of its size, a box gives its lower right corner.")
