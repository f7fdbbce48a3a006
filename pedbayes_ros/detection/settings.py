"""The detector's settings."""

from dataclasses import dataclass

from pedbayes_ros.core.settings import Settings, setting


@dataclass
class DetectorSettings(Settings):
    detector: str = setting(
        "hog",
        "What proposes the candidates. `hog` includes the near network.",
        choices=("hog", "ism", "onnx", "external"),
        is_fixed=True,
    )
    detector_model: str = setting("", "The ONNX file of the `onnx` detector.", is_fixed=True)
    min_height_px: float = setting(
        48.0, "The shortest person to look for, in the shrunk frame. Raising it saves time and costs range.", (32, 400)
    )
    second_looks: int = setting(
        20, "How many of HOG's proposals get the second look. Raising it finds faint people sooner.", (4, 300)
    )
