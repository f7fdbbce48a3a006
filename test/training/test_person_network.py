import cv2
import numpy as np
import pytest
from street import Person

from pedbayes_ros import _kernels
from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.datasets.still import Figure, Still
from pedbayes_ros.detection import coding
from pedbayes_ros.pipeline import Pipeline
from pedbayes_ros.training.person import labels

torch = pytest.importorskip("torch", reason="needs PyTorch: `make torch`")

from pedbayes_ros.training.person import examples  # noqa: E402
from pedbayes_ros.training.person.lessons import Adaptation, FromImageNet  # noqa: E402
from pedbayes_ros.training.person.loop import train_network  # noqa: E402

NO_CROWDS = np.zeros((0, 4))


@pytest.fixture(scope="module")
def stills(street, tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("stills"), []
    for number, person in enumerate([Person("dark", -0.5, 3), Person("red", 0.7, 3.5), Person("blue", 0, 4)]):
        cv2.imwrite(str(folder / f"{number}.jpg"), street.picture([person]))
        found.append(Still(folder / f"{number}.jpg", (640, 480), [Figure(street.box(person))], NO_CROWDS))
    return found


def jointed(shoulders, hips, knees, ankles):
    keypoints = np.zeros((17, 3))
    keypoints[0] = (150, 110, 2) if shoulders else 0
    for first, joint in zip((5, 11, 13, 15), (shoulders, hips, knees, ankles), strict=True):
        keypoints[first] = (*joint, 2) if joint else 0
    return Figure(np.array([100, 100, 100, 200.0]), keypoints=keypoints)


@pytest.mark.parametrize(
    ("person", "expected"),
    [
        (jointed((150, 130), (150, 200), (150, 250), (150, 290)), (1, 1, 100, 300)),
        (jointed((120, 150), (120, 230), (180, 235), (180, 290)), (0, 1, np.nan, np.nan)),
        (jointed(None, (150, 110), (150, 200), (150, 290)), (np.nan, 1, np.nan, np.nan)),
        (jointed((150, 170), (150, 292), None, None), (np.nan, 0, 100, 500)),
        (Figure(np.array([100, 100, 60, 200.0])), (1, 1, 100, 300)),
        (Figure(np.array([100, 280, 60, 200.0])), (np.nan, 0, np.nan, np.nan)),
        (Figure(np.array([100, 300, 200, 60.0])), (0, np.nan, np.nan, np.nan)),
    ],
    ids=["standing", "seated", "legs", "behind a table", "a slim box", "a cut box", "a wide box"],
)
def test_the_labels_tell_the_stance_and_the_rows(person, expected):
    (row,) = labels.rows_of(Still(None, (640, 480), [person], NO_CROWDS), zoom=1)
    assert row[labels.UPRIGHT :] == pytest.approx(expected, nan_ok=True)


def test_a_training_pictures_boxes_lie_on_its_people_however_it_is_framed_or_pasted(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "through_a_lens", lambda image, _: image)
    outline = cv2.ellipse2Poly((340, 250), (40, 150), 0, 0, 360, 5)
    cv2.imwrite(str(tmp_path / "a.png"), cv2.fillPoly(np.zeros((480, 640, 3), np.uint8), [outline], (0, 255, 0)))
    joints = np.column_stack([np.full(17, 340), np.linspace(110, 390, 17), np.full(17, 2)])
    person = Figure(np.array([300, 100, 80, 300.0]), [outline], joints)
    made = examples.Examples([Still(tmp_path / "a.png", (640, 480), [person], NO_CROWDS)])
    for picture, rows in (made[number] for number in range(100)):
        is_green, is_boxed = picture[..., 1] > 80.0 + picture[..., 0], np.zeros(picture.shape[:2], bool)
        for left, top, right, bottom, is_wanted in rows[rows[:, 2] > 0, :5].round().astype(int):
            is_boxed[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2] = True
            assert not is_wanted or is_green[top:bottom, left:right].mean() > 0.15
        assert (is_green & ~is_boxed).sum() <= 0.01 * is_green.sum()


def test_the_recipe_from_imagenet_builds_the_shipped_layers_and_the_kernel_gives_what_pytorch_gives(stills, model):
    lesson, shipped = FromImageNet(), model.part("person")
    lesson.batch = 2
    learnt = train_network(lesson, stills, 2)
    assert {name: array.shape for name, array in learnt.items()} == {name: a.shape for name, a in shipped.items()}
    assert np.array_equal(learnt["wiring"], shipped["wiring"]) and lesson.projections[0].weight.grad.any()

    network, picture = lesson.network.eval(), cv2.resize(stills[0].image(), coding.TRAINING_SIZE)
    with torch.no_grad():
        expected = network.heads(network(torch.tensor(picture[None]).float()))
    arrays = network.arrays()
    kernels, biases = ([arrays[f"{kind}{i}"] for i in range(len(arrays["wiring"]))] for kind in ("kernel", "bias"))
    in_floats = _kernels.Network(kernels, biases, arrays["wiring"], coding.OUTPUTS, in_bytes=False)
    found = in_floats.run(picture, *coding.levels(picture))
    for own, theirs in zip(found, expected, strict=True):
        assert own == pytest.approx(theirs[0].permute(1, 2, 0).numpy(), abs=0.02)  # stored in half precision


def test_adaptation_learns_goes_on_from_a_checkpoint_and_refuses_one_of_other_stills(stills, model, tmp_path):
    """The stills' labels are far wider than their people, and the network learns that."""
    wide = [Still(one.path, one.size, [Figure(one.boxes[0] + (-40, 0, 80, 0))], NO_CROWDS) for one in stills]

    def adapted(stills):
        lesson = Adaptation(model.part("person"))
        lesson.batch, lesson.rate = 2, 20 * lesson.rate
        return train_network(lesson, stills, 30, tmp_path / "person.pt")

    def overlap(person):
        pipeline = Pipeline(model.with_part("person", person))
        candidates = pipeline.detector.update(pipeline.admission.update(wide[0].image(), 1, None))
        return iou(candidates.boxes[:1], wide[0].boxes).item()

    learnt = adapted(wide)
    assert overlap(learnt) > overlap(model.part("person")) + 0.05
    assert all(np.array_equal(array, learnt[name]) for name, array in adapted(wide).items())
    with pytest.raises(InputError, match="other stills"):
        adapted(wide[1:])
