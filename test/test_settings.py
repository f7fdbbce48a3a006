import pytest

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.pipeline import SETTINGS, Pipeline
from pedbayes_ros.ros.settings import NODE_SETTINGS


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"remeber_s": 3}, "the nearest is 'remember_s'"),
        ({"min_height_px": "5"}, "from 32 to 400"),
        ({"min_height_px": "nan"}, "from 32 to 400"),
        ({"second_looks": "2.5"}, "a whole number"),
        ({"use_colour": "perhaps"}, "true or false"),
        ({"image_rotation_deg": 45}, "one of 0, 90, 180, 270"),
    ],
)
def test_a_bad_setting_is_refused_by_name(model, settings, message):
    with pytest.raises(InputError, match=message):
        Pipeline(model, settings)


def test_names_are_unique_and_every_number_has_a_range():
    declared = [one for kind in SETTINGS + NODE_SETTINGS for one in kind.declarations()]
    assert len({one.name for one in declared}) == len(declared)
    assert all(one.limits or one.choices for one in declared if one.kind in (int, float))
