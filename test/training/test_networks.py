import cv2
import numpy as np
import pytest
from street import Person

from pedbayes_ros.core.boxes import iou
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Part
from pedbayes_ros.core.pyramid import Pyramid
from pedbayes_ros.datasets.still import Figure, Still
from pedbayes_ros.detection.near import coding
from pedbayes_ros.detection.near.network import NearNetwork
from pedbayes_ros.training.near.examples import ExampleMaker
from pedbayes_ros.training.posture import posture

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
    for first, joint in zip((5, 11, 13, 15), (shoulders, hips, knees, ankles), strict=True):
        keypoints[first] = (*joint, 2) if joint else 0
    return Figure(np.array([100, 100, 100, 200.0]), keypoints=keypoints)


@pytest.mark.parametrize(
    ("person", "expected"),
    [
        (jointed((150, 130), (150, 200), (150, 250), (150, 290)), (1, 1)),
        (jointed((120, 150), (120, 230), (180, 235), (180, 290)), (0, 1)),
        (jointed(None, (150, 110), (150, 200), (150, 290)), (0, 1)),
        (jointed((150, 170), (150, 290), None, None), (np.nan, 0)),
        (Figure(np.array([100, 100, 60, 200.0])), (1, 1)),
        (Figure(np.array([100, 0, 60, 200.0])), (0, np.nan)),
        (Figure(np.array([100, 300, 200, 60.0])), (0, np.nan)),
    ],
    ids=["standing", "seated", "legs", "behind a table", "a slim box", "a cut box", "a wide box"],
)
def test_the_labels_tell_head_and_ground(person, expected):
    assert posture(person, (640, 480)) == pytest.approx(expected, nan_ok=True)


def test_a_training_pictures_boxes_lie_on_its_people_however_it_is_framed(tmp_path, monkeypatch):
    monkeypatch.setattr("pedbayes_ros.training.near.examples.spoilt", lambda image, *_: image)
    corners = np.array([[300, 100], [380, 100], [380, 400], [300, 400]])
    cv2.imwrite(str(tmp_path / "a.png"), cv2.fillPoly(np.zeros((480, 640, 3), np.uint8), [corners], (255,) * 3))
    still = Still(tmp_path / "a.png", (640, 480), [Figure(np.array([300, 100, 80, 300.0]), [corners])], NO_CROWDS)
    maker, checked = ExampleMaker([still], np.random.default_rng(0)), 0
    for example in (maker.make((256, 192)) for _ in range(100)):
        if len(example.boxes) == 1 and not len(example.crowds):
            white = cv2.boundingRect(np.uint8(example.image.min(axis=2) > 210))
            checked += np.abs(example.boxes[0] - white).max() <= 4
    assert checked > 75


def test_the_kernel_gives_what_pytorch_gives(street):
    torch = pytest.importorskip("torch", reason="needs PyTorch: `make torch`")
    from pedbayes_ros.training.near.teaching import imagenet_network

    network = imagenet_network().eval()
    picture = cv2.resize(street.backdrop, (288, 224))
    with torch.no_grad():
        network.output.bias[coding.LOGIT] = 0
        outputs = network(torch.from_numpy(coding.standardise(picture)[None]))
    expected = outputs[0, :, coding.LOGIT].sigmoid().numpy()
    found = NearNetwork(Part(network.arrays())).cells(Pyramid(picture)).score
    assert np.abs(found - expected).max() < 0.1 * expected.std()  # the weights are stored in half precision


def test_the_near_network_learns_goes_on_from_a_checkpoint_and_refuses_one_of_other_stills(stills, tmp_path):
    pytest.importorskip("torch", reason="needs PyTorch: `make torch`")
    from pedbayes_ros.training.near.teaching import imagenet_network, teach_near

    learnt = teach_near(imagenet_network(), stills, 25, tmp_path / "near.pt")
    best = NearNetwork(Part(learnt)).cells(Pyramid(stills[0].image())).one_a_person().boxes[:1]
    assert iou(best, stills[0].boxes) > 0.4
    again = teach_near(imagenet_network(), stills, 25, tmp_path / "near.pt")
    assert all(np.array_equal(array, again[name]) for name, array in learnt.items())
    with pytest.raises(InputError, match="other stills"):
        teach_near(imagenet_network(), stills[1:], 25, tmp_path / "near.pt")


def test_a_teacher_lends_its_maps_and_another_file_is_refused(stills, data, tmp_path):
    pytest.importorskip("torch", reason="needs PyTorch: `make torch`")
    from pedbayes_ros.training.near.teaching import imagenet_network, teach_near

    alone, taught = (
        teach_near(imagenet_network(), stills, 3, None, t) for t in (None, data / "models/yolox_nano.onnx")
    )
    assert not np.array_equal(alone["kernel20"], taught["kernel20"]) and np.isfinite(taught["kernel20"]).all()
    with pytest.raises(InputError, match="must be Megvii's export"):
        teach_near(imagenet_network(), stills, 3, None, stills[0].path)
