import pedbayes_ros.core.threads  # noqa: F401

# isort: split
import os
from pathlib import Path

import cv2
import pytest
from driving import Drive, Scenery
from street import Shoot, Street

from pedbayes_ros.core.model_file import load_model
from pedbayes_ros.pipeline import Pipeline

ROOT = Path(__file__).parent.parent
cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("PEDBAYES_DATA", ROOT.parent / "shared/data")).resolve()
    if not (folder / "sequences").is_dir():
        pytest.skip(f"the public data sets are not in {folder}: set PEDBAYES_DATA")
    return folder


@pytest.fixture(scope="session")
def video():
    path = ROOT / ".venv/vtest.avi"
    if not path.is_file():
        pytest.skip("vtest.avi is missing: `make .venv/vtest.avi` fetches it")
    return path


@pytest.fixture(scope="session")
def street(video):
    return Street(video)


@pytest.fixture(scope="session")
def model():
    return load_model()


@pytest.fixture
def shoot(street, model):
    def start(settings=None, static=False, **options):
        return Shoot(street, Pipeline(model, settings, static), **options)

    return start


@pytest.fixture(scope="session")
def scenery(street):
    return Scenery(street)


@pytest.fixture
def drive(scenery, model):
    return lambda settings=None: Drive(scenery, Pipeline(model, settings))
