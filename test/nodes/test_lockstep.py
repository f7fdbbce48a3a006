"""The nodes give what `pedbayes run` gives."""

import json
import subprocess

import pytest
from rig import PEDBAYES

from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.images import stamp_of

NUMBERS = (
    "left",
    "top",
    "width",
    "height",
    "head_sigma_px",
    "feet_sigma_px",
    "score",
    "probability",
    "seconds_since_seen",
)


def compare(rig, source, camera, frames, folder, one_process):
    bag, out = folder / "bag", folder / "out"
    subprocess.run([*PEDBAYES, "bag", source, "--out", bag, "--frames", frames], check=True)
    subprocess.run([*PEDBAYES, "run", source, "--out", out, "--frames", frames, "--camera", camera], check=True)
    lines = [json.loads(line) for line in (out / "pedestrians.jsonl").read_text().splitlines()]
    heard = {"validated": rig.listen(topics.VALIDATED), "tracked": rig.listen(topics.TRACKED)}
    people = rig.listen(topics.PEOPLE)
    rig.graph(camera, one_process=one_process)
    rig.until(
        lambda: all(heard.values()) and people, rig.camera(info=None).send
    )  # only messages prove that we are heard
    replay = rig.process(*PEDBAYES, "replay", bag, "--lockstep")
    rig.until(lambda: replay.poll() is not None, patience_s=300)
    assert replay.returncode == 0, rig.log
    ids = {}
    for name, messages in heard.items():
        by_stamp = {stamp_of(message) / 1e9: message for message in messages}
        assert sum(len(line[name]) for line in lines) > len(lines)
        for line in lines:
            for record, one in zip(line[name], by_stamp[line["stamp"]].detections, strict=True):
                assert [getattr(one, n) for n in NUMBERS] == pytest.approx([record[n] for n in NUMBERS], abs=1e-6)
                assert [{"name": e.name, "log_ratio": pytest.approx(e.log_ratio)} for e in one.evidence] == record[
                    "evidence"
                ]
                for field in ("position", "velocity"):
                    vector = getattr(one, field)
                    assert [vector.x, vector.y, vector.z] == pytest.approx(record[field], abs=1e-6)
                    assert getattr(one, f"{field}_covariance") == pytest.approx(record[f"{field}_covariance"], abs=1e-6)
                assert ids.setdefault(record["id"], one.id) == one.id
    by_stamp = {stamp_of(message) / 1e9: message for message in people}
    for line in lines:
        for record, one in zip(line["people"], by_stamp[line["stamp"]].people, strict=True):
            assert (one.velocity.x, one.velocity.z) == pytest.approx(record["velocity"][::2], abs=1e-6)
            assert (one.height_m, one.is_moving) == (pytest.approx(record["height_m"]), record["is_moving"])
    assert len(set(ids.values())) == len(ids)
    return lines


@pytest.mark.parametrize("one_process", [False, True])
def test_the_moving_graph_on_a_bag_of_sunnyday(rig, data, tmp_path, one_process):
    assert len(compare(rig, data / "sequences/ETH-Sunnyday", "moving", ":60", tmp_path, one_process)) == 60


@pytest.mark.parametrize("one_process", [False, True])
def test_the_static_graph_on_a_bag_of_a_video(rig, video, tmp_path, one_process):
    lines = compare(rig, video, "static", ":30", tmp_path, one_process)
    assert lines[-1]["validated"][0]["evidence"][-1]["name"] == "foreground"
