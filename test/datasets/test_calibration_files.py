"""One camera, as each tool writes it."""

import json

import cv2
import numpy as np
import pytest

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.calibration_file import read_calibration
from pedbayes_ros.datasets.source import open_sequence

K, D = [500.0, 0, 319.5, 0, 510.0, 239.5, 0, 0, 1], [-0.2, 0.1, 0.001, 0.002]
ROS = f"image_width: 640\nimage_height: 480\ncamera_matrix: {{data: {K}}}\ndistortion_coefficients: {{data: {D}}}\n"
KALIBR = f"""cam0:
  camera_model: pinhole
  intrinsics: [500, 510, 319.5, 239.5]
  distortion_coeffs: {D}
  resolution: [640, 480]
"""
ROWS = "500 0 319.5\n0 510 239.5\n0 0 1\n"
ETHZ = f"{ROWS}\n-0.2 0.1 0.001 0.002\n\n1 0 0\n0 1 0\n0 0 1\n\n0 0 0\n"
OST = "# oST version 5.0 parameters\n\n[image]\n\nwidth\n640\n\nheight\n480\n\n[narrow_stereo]\n\n"
OST += f"camera matrix\n{ROWS}\ndistortion\n-0.2 0.1 0.001 0.002 0\n\nrectification\n1 0 0\n"


def by_opencv(suffix, **entries):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for key, value in entries.items():
        storage.write(key, np.atleast_2d(value) if isinstance(value, list | np.ndarray) else value)
    return storage.releaseAndGetString()


MATRIX = np.reshape(K, (3, 3))
PINHOLES = {
    "ros.yaml": ROS + "distortion_model: plumb_bob",
    "windows.yaml": "\ufeff" + (ROS + "distortion_model: plumb_bob").replace("\n", "\r\n"),
    "echo.yaml": f"width: 640\nheight: 480\ndistortion_model: plumb_bob\nD: {[*D, 0]}\nK: {K}\n---\nwidth: 640\n",
    "kalibr.yaml": KALIBR + "  distortion_model: radtan",
    "euroc.yaml": "%YAML:1.0\n" + KALIBR + "  distortion_model: radial-tangential",
    "cam1.cal": ETHZ,
    "ost.txt": OST,
    "opencv.yaml": by_opencv(".yaml", camera_matrix=MATRIX, distortion_coefficients=[*D, 0]),
    "opencv.xml": by_opencv(".xml", cameraMatrix=MATRIX, distCoeffs=[*D, 0], image_width=640, image_height=480),
    "opencv.json": by_opencv(".json", K=MATRIX, D=[*D, 0]),
    "plain.json": json.dumps({"camera_matrix": MATRIX.tolist(), "dist_coeff": [[*D, 0]]}),
}
FISHEYES = {
    "ros.yaml": ROS + "distortion_model: equidistant",
    "old ros.yaml": ROS + "camera_model: equidistant",
    "driver.yaml": ROS + "distortion_model: fisheye",
    "kalibr.yaml": KALIBR + "  distortion_model: equi",
    "opencv.yaml": by_opencv(".yaml", camera_matrix=MATRIX, distortion_coefficients=D, fisheye_model=1),
}


def camera_in(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_calibration(folder / name).camera((640, 480), False)


@pytest.mark.parametrize("name", PINHOLES)
def test_a_pinhole_is_read_as_meant(tmp_path, name):
    camera = camera_in(tmp_path, name, PINHOLES[name])
    assert (camera.fx, camera.fy, camera.cx, camera.cy) == (500, 510, 320, 240)
    assert (camera.distortion_model, camera.distortion) == ("plumb_bob", (*D, 0))


@pytest.mark.parametrize("name", FISHEYES)
def test_a_fisheye_is_read_as_meant(tmp_path, name):
    camera = camera_in(tmp_path, name, FISHEYES[name])
    assert (camera.fy, camera.distortion_model, camera.distortion) == (510, "equidistant", tuple(D))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROS, "four coefficients fit two lenses"),
        (ROS.replace("distortion_coefficients", "lens_distortion"), "lensdistortion is not known"),
        (KALIBR.replace("pinhole", "omni") + "  distortion_model: radtan", "'omni'"),
        (KALIBR + "  distortion_model: fov", "'fov'"),
        (KALIBR + KALIBR.replace("cam0", "cam1"), "cam0, cam1"),
        ("image_width: 640", "camera_matrix"),
    ],
)
def test_a_lens_is_never_guessed(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        camera_in(tmp_path, "camera.yaml", text)


@pytest.mark.parametrize(("images", "calibration"), [("left", "."), ("seq03-img-left", "calibration"), (".", ".")])
def test_an_ethz_download_has_its_calibration_and_labels(tmp_path, images, calibration):
    for folder in (images, calibration):
        (tmp_path / folder).mkdir(exist_ok=True)
    cv2.imwrite(str(tmp_path / images / "image_00000001_0.png"), np.zeros((480, 640), np.uint8))
    (tmp_path / calibration / "cam1.cal").write_text(ETHZ)
    (tmp_path / calibration / "cam2.cal").write_text(ETHZ.replace("510", "900"))
    (tmp_path / "bahnhof-annot.idl").write_text('"left/image_00000001_0.png": (1, 2, 3, 4).')
    sequence = open_sequence(tmp_path)
    assert next(sequence.shots()).info.camera((640, 480), False).fy == 510 and sequence.labels_file.suffix == ".idl"
