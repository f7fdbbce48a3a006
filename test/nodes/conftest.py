import pytest


@pytest.fixture
def rig(street, tmp_path):
    from rig import Rig

    with Rig(street, tmp_path) as started:
        yield started
    assert "Traceback" not in started.log, started.log
