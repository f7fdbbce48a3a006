"""The `pedbayes` command, as a process."""

import json
import resource
import shutil
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from street import K, Person

from pedbayes_ros.core.model_file import load_model

COMMAND = [sys.executable, "-c", "from pedbayes_ros.cli.main import main; main()"]
FRAMES = 30


def pedbayes(*words, fails=False, warnings=False, **options):
    done = subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, **options)
    assert bool(done.returncode) == fails and "Traceback" not in done.stderr, done.stderr
    return done.stderr if fails else done.stdout + done.stderr * warnings


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def sequence(street, tmp_path_factory):
    folder, truth = tmp_path_factory.mktemp("a $walk é"), []
    for name in ("img1", "gt"):
        (folder / name).mkdir()
    for number in range(1, FRAMES + 1):
        people = Person("dark", -2 + 0.05 * number, 6), Person("red", 2, 8 - 0.1 * number)
        cv2.imwrite(str(folder / f"img1/{number:06}.jpg"), street.picture(people))
        truth += [(number, id_, *street.box(person), 1) for id_, person in enumerate(people, 1)]
    np.savetxt(folder / "gt/gt.txt", truth, "%g", ",")
    (folder / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")
    (folder / "camera.yaml").write_text(
        yaml.dump({"image_width": 640, "image_height": 480, "camera_matrix": {"data": list(K)}})
    )
    return folder


@pytest.fixture(scope="module")
def results(sequence, tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    pedbayes("run", sequence, "--out", out, "--video")
    return out


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_the_result_files_keep_all_that_a_release_wrote(results, release):
    def last_line(folder):
        return json.loads((folder / "pedestrians.jsonl").read_text().splitlines()[-1])

    def types_of(record):
        return {(name, type(value), np.shape(value) if name != "evidence" else ()) for name, value in record.items()}

    released = Path(__file__).parents[1] / f"released/results-{release}"
    then, now = last_line(released), last_line(results)
    assert then.keys() <= now.keys() and now["status"] == then["status"]
    for name in ("validated", "tracked"):
        assert types_of(then[name][0]) == types_of(now[name][0])
    assert all(types_of(person) <= types_of(now["people"][0]) for person in then.get("people", ()))
    for name in ("scored.txt", "validated.txt", "tracked.txt"):
        assert {np.loadtxt(folder / name, delimiter=",").shape[1] for folder in (released, results)} == {10}


def test_run_writes_tables_lines_and_a_video(results):
    lines = [json.loads(line) for line in (results / "pedestrians.jsonl").read_text().splitlines()]
    tracked = np.loadtxt(results / "tracked.txt", delimiter=",")
    assert [line["frame"] for line in lines] == list(range(1, FRAMES + 1)) and set(tracked[:, 1]) == {1, 2}
    assert tracked[-1, 7:] == pytest.approx(lines[-1]["tracked"][-1]["position"], rel=1e-4)
    assert cv2.VideoCapture(str(results / "annotated.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == FRAMES


def test_run_is_deterministic_and_no_later_frame_changes_an_earlier_row(sequence, results, tmp_path):
    pedbayes("run", sequence, "--out", tmp_path, "--frames", ":20")
    assert all(contents(results)[name].startswith(text) and text for name, text in contents(tmp_path).items())


def test_eval_prints_the_figures_and_draws_the_curve(sequence, results, tmp_path):
    figures = json.loads(pedbayes("eval", sequence, results, "--plot", tmp_path / "curve.png"))
    assert figures["q"] > 90 and cv2.imread(str(tmp_path / "curve.png")) is not None


def test_another_detectors_file_feeds_the_stages(sequence, tmp_path):
    pedbayes("run", sequence, "--out", tmp_path, "--detections", sequence / "gt/gt.txt")
    assert json.loads(pedbayes("eval", sequence, tmp_path))["recall"] > 90


def test_a_bag_gives_the_results_of_its_sequence(sequence, results, tmp_path):
    pytest.importorskip("rosbags")
    pedbayes("bag", sequence, "--out", tmp_path / "bag")
    pedbayes("run", tmp_path / "bag", "--out", tmp_path / "out")
    assert contents(tmp_path / "out")["tracked.txt"] == contents(results)["tracked.txt"]


@pytest.mark.parametrize(
    ("recipe", "edges"), [("paper", {"confidence", "rectangle", "foreground"}), ("default", {"confidence", "history"})]
)
def test_a_trained_model_carries_its_recipe_and_finds_the_people(sequence, tmp_path, recipe, edges):
    pedbayes("train", sequence, "--out", tmp_path / "m.npz", "--recipe", recipe, "--camera", "static")
    pedbayes("run", sequence, "--out", tmp_path, "--model", tmp_path / "m.npz", "--camera", "static")
    last = json.loads((tmp_path / "pedestrians.jsonl").read_text().splitlines()[-1])
    assert load_model(tmp_path / "m.npz").recipe == recipe and len(last["tracked"]) == 2
    assert {edge["name"] for edge in last["validated"][0]["evidence"]} >= edges


def test_the_ism_is_learnt_from_images_with_masks(street, model, tmp_path):
    for folder in ("images", "masks"):
        (tmp_path / folder).mkdir()
    for who in ("dark", "red", "blue"):
        picture = street.picture([Person(who, 0, 4)])
        cv2.imwrite(str(tmp_path / f"images/{who}.png"), picture)
        cv2.imwrite(
            str(tmp_path / f"masks/{who}_mask.png"), np.uint8(cv2.absdiff(picture, street.picture()).max(axis=2) > 8)
        )
    pedbayes("train", tmp_path, "--out", tmp_path / "m.npz")
    trained = load_model(tmp_path / "m.npz")
    assert trained.record["trained_on"]["ism"] == [tmp_path.name]
    assert 100 < len(trained.part("ism")["entries"]) < len(model.part("ism")["entries"])


def test_the_network_learns_from_stills_each_part_is_accounted_for_and_old_options_only_warn(street, model, tmp_path):
    pytest.importorskip("torch", reason="needs PyTorch: `make torch`")
    stills, person = tmp_path / "mine", Person("dark", 0, 4)
    for folder in ("images", "labels"):
        (stills / folder).mkdir(parents=True)
    cv2.imwrite(str(stills / "images/a.jpg"), street.picture([person]))
    left, top, width, height = street.box(person) / (640, 480, 640, 480)
    (stills / "labels/a.txt").write_text(f"0 {left + width / 2} {top + height / 2} {width} {height}")
    retired = "--look-rounds", 1, "--teacher", "yolox_nano.onnx"
    printed = pedbayes("train", stills, "--out", tmp_path / "m.npz", "--near-steps", 3, *retired, warnings=True)
    assert f"person: learnt from {', '.join(model.trained_on['person'])}, mine\n" in printed
    assert printed.count("see CHANGELOG.md") == 2
    assert "ism: learnt from penn-fudan (kept from the default model)" in printed
    trained = load_model(tmp_path / "m.npz")
    assert not np.array_equal(trained.arrays["person/kernel20"], model.arrays["person/kernel20"])
    pedbayes("run", stills / "images", "--out", tmp_path / "out", "--model", tmp_path / "m.npz")


def test_earlier_results_are_not_overwritten_unasked_nor_by_a_run_that_fails(sequence, results, tmp_path):
    out, broken = shutil.copytree(results, tmp_path / "out"), shutil.copytree(sequence, tmp_path / "broken")
    assert "--overwrite" in pedbayes("run", sequence, "--out", out, fails=True)
    (broken / "img1/000005.jpg").write_bytes((sequence / "img1/000005.jpg").read_bytes()[:3000])
    assert "000005.jpg: the JPEG is cut off" in pedbayes("run", broken, "--out", out, "--overwrite", fails=True)
    kept = contents(shutil.move(out / "partial", tmp_path / "moved"))
    assert contents(out) == contents(results) and kept["pedestrians.jsonl"].count(b"\n") == 4 and "PARTIAL.txt" in kept


def stopped(video, out, number):
    command = ["env", "--default-signal", *COMMAND]  # the tests may run under nohup
    process = subprocess.Popen([*command, "run", video, "--out", out, "--overwrite"], stderr=subprocess.PIPE, text=True)
    while not any(path.stat().st_size for path in out.glob(".*/pedestrians.jsonl")):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(number)
    said = process.communicate()[1]
    assert "the results are partial" in said and "Traceback" not in said and process.returncode


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_keeps_the_finished_frames_and_marks_them_as_partial(video, tmp_path, number):
    stopped(video, tmp_path, number)
    last = json.loads((tmp_path / "pedestrians.jsonl").read_text().splitlines()[-1])["frame"]
    assert "cut short" in (tmp_path / "PARTIAL.txt").read_text() and len(contents(tmp_path)) == 5
    assert np.loadtxt(tmp_path / "scored.txt", delimiter=",")[-1, 0] == last


def test_partial_results_never_replace_whole_ones(video, results, tmp_path):
    out = shutil.copytree(results, tmp_path / "out")
    stopped(video, out, signal.SIGTERM)
    assert "PARTIAL.txt" in contents(shutil.move(out / "partial", tmp_path / "moved")) and contents(out) == contents(
        results
    )


def test_overwriting_leaves_no_stale_file(sequence, results, tmp_path):
    out = shutil.copytree(results, tmp_path / "out")
    (out / "PARTIAL.txt").touch()
    pedbayes("run", sequence, "--out", out, "--overwrite", "--frames", ":2")
    assert contents(out).keys() == contents(results).keys() - {"annotated.mp4"}


def test_a_full_disk_keeps_the_whole_frames(sequence, results, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000,) * 2)

    assert "cannot write the results" in pedbayes("run", sequence, "--out", tmp_path, fails=True, preexec_fn=cap)
    last = [json.loads(line) for line in (tmp_path / "pedestrians.jsonl").read_text().splitlines()][-1]["frame"]
    assert last > 3 and np.loadtxt(tmp_path / "tracked.txt", delimiter=",")[-1, 0] == last
    assert contents(results)["scored.txt"].startswith(contents(tmp_path)["scored.txt"])


@pytest.mark.parametrize("name", ["run#3?mode=ro", "50%25 12:30", "pipe:1", "%04d"])
def test_a_name_is_never_a_uri_a_protocol_or_a_pattern(sequence, tmp_path, name):
    pedbayes("bag", sequence, "--frames", ":3", "--out", f"{name}/{name}", cwd=tmp_path)
    (storage,) = (tmp_path / name / name).glob("*.db3")
    metadata = storage.with_name("metadata.yaml")
    metadata.write_text(metadata.read_text().replace(storage.name, json.dumps(f"{name}.db3")))
    storage.rename(storage.with_name(f"{name}.db3"))  # as ROS's recorder names it
    pedbayes("run", f"{name}/{name}", "--out", name, "--video", cwd=tmp_path)
    (tmp_path / name / "annotated.mp4").rename(tmp_path / f"{name}.mp4")
    assert "3 frames" in pedbayes("run", f"{name}.mp4", "--out", "again", cwd=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {name, f"{name}.mp4", "again"}


@pytest.mark.parametrize(
    ("name", "option"), [("a.mp4", ""), ("a.db3", ""), ("a.mcap", ""), ("a.yaml", "--camera-info")]
)
def test_a_damaged_file_gives_one_line_that_names_it(sequence, tmp_path, name, option):
    (tmp_path / name).write_text("key: [1, 2\n\tother: }" * 50)
    words = (sequence, option, tmp_path / name) if option else (tmp_path / name,)
    (line,) = pedbayes("run", *words, "--out", tmp_path / "out", fails=True).splitlines()
    assert str(tmp_path / name) in line and len(line) < len(str(tmp_path)) + 100


def test_a_video_that_cannot_be_written_is_an_error(sequence, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000,) * 2)

    words = "run", sequence, "--out", tmp_path, "--video", "--frames", ":8"
    assert "could not be written whole" in pedbayes(*words, fails=True, preexec_fn=cap)
    assert contents(tmp_path)["pedestrians.jsonl"].count(b"\n") == 8 and "PARTIAL.txt" in contents(tmp_path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--set", "remeber_s=1"], "'remember_s'"),
        (["--frames", "90:99"], "no frames in the range"),
        (["--detector", "onnx"], "onnx"),
        (["--model", "absent.npz"], "absent.npz"),
        (["--camera-info", "absent.yaml"], "absent.yaml"),
    ],
)
def test_a_bad_option_gets_a_message_and_no_output(sequence, tmp_path, words, message):
    assert message in pedbayes("run", sequence, "--out", tmp_path, *words, fails=True) and not contents(tmp_path)


def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time(sequence, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    png = bytearray(cv2.imencode(".png", np.zeros((9, 9), np.uint8))[1])
    struct.pack_into(">II", png, 16, 30_000, 30_000)
    (tmp_path / "1.png").write_bytes(png)
    (tmp_path / "many.txt").write_text("1,-1,10,10,40,100,0.5\n" * 50_000)
    out, capped = ("--out", tmp_path / "out"), {"fails": True, "preexec_fn": cap}
    assert "50,000,000 pixels" in pedbayes("run", tmp_path / "1.png", *out, **capped)
    assert "limit of 10000" in pedbayes("run", sequence, *out, "--detections", tmp_path / "many.txt", **capped)


def test_the_program_that_colcon_installs_does_nothing_in_a_worker_that_imports_it():
    """From Python 3.14 on, PyTorch's data loaders do so."""
    program = (Path(__file__).parents[2] / "resource/program.in").read_text().replace("@module@", "cli.main")
    done = subprocess.run([sys.executable, "-c", f"__name__ = '__mp_main__'\n{program}"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
