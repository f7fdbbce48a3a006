"""Still images with a mask for each person, laid out as Penn-Fudan is."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from pedbayes_ros.core.arrays import Array
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.image_folder import image_files, read_image

LAYOUTS = (("images", "masks"), ("PNGImages", "PedMasks"))


@dataclass(frozen=True, eq=False)
class MaskedImage:
    image: Array
    instances: Array  # 0 for the background, and a number from 1 for each person

    def people(self) -> list[tuple[Array, Array]]:
        """Each person's box and mask."""
        masks = [(self.instances == n).astype(np.uint8) for n in np.unique(self.instances) if n]
        return [(np.array(cv2.boundingRect(mask), float), mask) for mask in masks]

    @property
    def boxes(self) -> Array:
        return np.array([box for box, _ in self.people()]).reshape(-1, 4)


def mask_layout(folder: Path) -> tuple[Path, Path] | None:
    """The folders of images and of masks, if `folder` has them."""
    return next(((folder / a, folder / b) for a, b in LAYOUTS if (folder / a).is_dir() and (folder / b).is_dir()), None)


def read_masked_images(folder: Path) -> list[MaskedImage]:
    layout = mask_layout(folder)
    if layout is None:
        raise InputError(f"{folder} must hold images/ and masks/, or PNGImages/ and PedMasks/")
    masks = {path.stem.removesuffix("_mask"): path for path in image_files(layout[1])}
    found = []
    for path in image_files(layout[0]):
        if path.stem not in masks:
            raise InputError(f"{path} has no mask named {path.stem}.png or {path.stem}_mask.png in {layout[1]}")
        image, colours = read_image(path), read_image(masks[path.stem]).astype(np.int32) @ (1, 1 << 8, 1 << 16)
        if colours.shape != image.shape[:2]:
            raise InputError(f"{masks[path.stem]} is not the size of {path}")
        instances = np.searchsorted(np.union1d(colours, 0), colours)
        if instances.max() > 255:
            raise InputError(f"{masks[path.stem]} has over 255 colours: a mask needs black, and one colour a person")
        found.append(MaskedImage(image, instances.astype(np.uint8)))
    if not found:
        raise InputError(f"{layout[0]} holds no images")
    return found
