import pytest


@pytest.fixture
def loop(street, tmp_path):
    from closed_loop import Loop
    from driving import Scenery
    from rig import Rig

    with Rig(street, tmp_path) as rig:
        yield Loop(rig, Scenery(street))
    assert "Traceback" not in rig.log, rig.log
