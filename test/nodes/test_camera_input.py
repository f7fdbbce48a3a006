"""What cameras do to the detector node, and what it says about that."""

import array
from dataclasses import replace

import cv2
import numpy as np
import pytest
from rig import sees
from street import INFO

from pedbayes_ros.ros import topics
from pedbayes_ros.ros.messages.images import camera_info_message, header_of, stamp_of

qos = pytest.importorskip("rclpy.qos")
serialised = pytest.importorskip("rclpy.serialization").serialize_message
BEST_EFFORT = qos.qos_profile_sensor_data
LATCHED = qos.QoSProfile(depth=1, durability=qos.DurabilityPolicy.TRANSIENT_LOCAL)
ERROR = b"\x02"


def started(rig, arguments=None, **options):
    """A detector alone, which has answered its camera."""
    heard, camera = rig.listen(topics.CANDIDATES), rig.camera(**options)
    rig.graph(only=["detector"], **arguments or {})
    rig.until(lambda: len(heard) > 8 and rig.status("detector"), camera.send)
    return heard, camera


def test_bad_frames_are_dropped_and_counted_their_cause_is_named_once_and_the_node_stays_up(rig):
    heard, camera = started(rig)
    causes = {"too short": {"data": b"1"}, "step is 0": {"step": 0}, "0x0": {"width": 0, "height": 0}}
    causes |= {"depth image": {"encoding": "16UC1"}, "'h264' is unknown": {"encoding": "h264"}}
    for cause, changes in causes.items():

        def send(changes=changes):
            message = camera.message()
            for name, value in changes.items():
                setattr(message, name, array.array("B", value) if name == "data" else value)
            camera.images.publish(message)

        rig.until(lambda cause=cause: rig.says("detector", cause), send)
        assert rig.log.count(cause) == 1
    rig.until(
        lambda: rig.says("detector", "cut off or damaged"),
        lambda: camera.images.publish(serialised(camera.message())[:999]),
    )
    assert int(rig.value("detector", "rejected")) >= len(causes)
    for encoding in ("yuv422_yuy2", "mono16", "bayer_rggb8"):
        heard.clear()
        rig.until(lambda: heard and heard[-1].detections, lambda e=encoding: camera.send(encoding=e, padding=4))


def test_compressed_images_are_decoded_and_a_cut_off_one_is_named(rig):
    kind, heard = topics.COMPRESSED_IMAGE.load(), rig.listen(topics.CANDIDATES)
    publisher, camera = rig.node.create_publisher(kind, "/camera/image_raw/compressed", 10), rig.camera()

    def send(size=None):
        data = cv2.imencode(".jpg", rig.street.picture(camera.people))[1].tobytes()[:size]
        publisher.publish(kind(header=camera.message().header, format="png", data=array.array("B", data)))

    rig.graph(only=["detector"], image_transport="compressed")
    rig.until(lambda: heard and heard[-1].detections, send)
    rig.until(lambda: rig.says("detector", "JPEG is cut off"), lambda: send(5000))


def test_late_and_repeated_frames_are_dropped_and_a_jump_resets(rig):
    heard, camera = started(rig)
    rig.until_answered(camera, heard)
    count, epoch = len(heard), heard[-1].scene.epoch
    for late_ns in (0, 50 * 10**6):
        camera.images.publish(camera.message(header=header_of(stamp_of(heard[-1]) - late_ns, "lens")))
        rig.spin(0.3)
    rig.until(lambda: rig.says("detector", "check the camera driver's stamps"))
    assert len(heard) == count
    for jump_s in (6, -1):
        camera.stamp_ns += jump_s * 10**9
        rig.until(lambda epoch=epoch: heard[-1].scene.epoch != epoch, camera.send)
        epoch = heard[-1].scene.epoch


def test_zero_stamps_and_no_frame_id_work_with_one_warning_each(rig):
    heard, camera = rig.listen(topics.CANDIDATES), rig.camera()
    rig.graph(only=["detector"], use_sim_time=True)
    rig.until(lambda: len(heard) > 20, lambda: camera.send(header=header_of(0, "")))
    assert np.diff([stamp_of(message) for message in heard]).min() > 0
    assert rig.log.count("arrival time is used") == rig.log.count("set optical_frame_id") == 1


@pytest.mark.parametrize(
    ("arguments", "is_blind"),
    [({}, True), ({"use_sim_time": True}, False), ({"use_sim_time": True, "allow_identical_frames": False}, True)],
    ids=str,
)
def test_identical_frames_are_normal_under_sim_time(rig, arguments, is_blind):
    heard, camera = started(rig, arguments)
    still, last_ns = rig.street.picture(), camera.stamp_ns + 4 * 10**9
    rig.until(lambda: stamp_of(heard[-1]) > last_ns, lambda: camera.send(still), 0.05)
    assert (heard[-1].status == heard[-1].BLIND) == is_blind


def test_a_camera_that_dies_gives_an_error_and_never_a_fresh_nobody(rig):
    heard, camera = started(rig)
    rig.until_answered(camera, heard)
    count = len(heard)
    rig.until(lambda: rig.says("detector", "check the camera and its driver"))
    assert rig.status("detector").level == ERROR and len(heard) == count


def test_images_that_stop_while_the_calibration_comes_are_put_down_to_the_transport(rig):
    heard, camera = rig.listen(topics.CANDIDATES), rig.camera()
    rig.graph(only=["detector"])
    rig.until(lambda: heard, camera.send)
    info = camera_info_message(INFO, camera.last.header)
    rig.until(lambda: rig.says("detector", "fastdds_large_images.xml"), lambda: camera.infos.publish(info))
    assert rig.status("detector").level == ERROR


@pytest.mark.parametrize("profile", [BEST_EFFORT, 10], ids=["best effort", "reliable"])
@pytest.mark.parametrize("camera_first", [False, True])
def test_any_camera_works_whichever_starts_first(rig, profile, camera_first):
    heard, camera = rig.listen(topics.CANDIDATES), camera_first and rig.camera(qos=profile)
    rig.graph(only=["detector"])
    rig.until(lambda: rig.status("detector"))
    camera = camera or rig.camera(qos=profile)
    rig.until(lambda: heard and heard[-1].detections, lambda: camera.send(rig.street.picture(camera.people)[::2, ::2]))
    assert heard[-1].header.frame_id == "lens"


def test_a_reliable_camera_loses_no_large_frames(rig):
    heard, camera = started(rig)
    listeners = rig.node.get_subscriptions_info_by_topic
    rig.until(
        lambda: [one.qos_profile.reliability.name for one in listeners("/camera/image_raw")] == ["RELIABLE"],
        camera.send,
    )
    rig.spin(1)
    camera.send()
    rig.until_answered(camera, heard)
    for _ in range(20):
        camera.send(cv2.resize(rig.street.picture(), (1280, 960)))
        rig.until(lambda: camera.is_answered(heard), period_s=0.01)


def test_a_best_effort_camera_whose_frames_are_lost_gets_the_remedy(rig):
    camera = rig.camera(qos=BEST_EFFORT)
    rig.graph(only=["detector"])

    def send():
        camera.send(rig.street.picture()[:100, :100])
        for _ in range(6):
            rig.spin(0.02)
            camera.infos.publish(camera_info_message(INFO, camera.message().header))

    rig.until(lambda: rig.says("detector", "are being lost") and rig.says("detector", "fastdds_large_images.xml"), send)


@pytest.mark.parametrize(
    ("topic", "kind", "remedy"),
    [
        ("/usb_cam/image_raw", topics.IMAGE, "published: /usb_cam/image_raw"),
        ("/camera/image_raw/compressed", topics.COMPRESSED_IMAGE, "image_transport:=compressed"),
        ("/camera/image_raw", topics.IMAGE, "is silent"),
        ("/scan", topics.CAMERA_INFO, "start the camera"),
    ],
)
def test_a_wrong_topic_is_named_with_those_that_exist(rig, topic, kind, remedy):
    rig.node.create_publisher(kind.load(), topic, 1)
    rig.graph(only=["detector"])
    rig.until(lambda: rig.status("detector"))
    rig.until(lambda: rig.says("detector", remedy))
    assert rig.says("detector", "no image has come on /camera/image_raw:")


@pytest.mark.parametrize("latched", [False, True])
def test_a_calibration_that_is_sent_once_and_unstamped_is_kept(rig, latched):
    heard, camera = rig.listen(topics.CANDIDATES), rig.camera(info=None, info_qos=LATCHED if latched else 10)
    if latched:
        camera.infos.publish(camera_info_message(INFO, header_of(0, "")))
    rig.graph(only=["detector"])
    if not latched:
        rig.until(lambda: rig.says("detector", "must come on /camera/camera_info"), camera.send)
        assert heard[-1].status == heard[-1].NO_CALIBRATION
        camera.infos.publish(camera_info_message(INFO, header_of(0, "")))
    rig.until(lambda: len(heard) > 20 and {message.status for message in heard[-15:]} == {heard[-1].OK}, camera.send)


def test_each_bad_calibration_is_explained(rig):
    heard, camera = started(rig)
    changes = {
        "no valid K": {"k": (np.nan,) * 9},
        "aspect ratio": {"width": 800},
        "'omni'": {"distortion_model": "omni"},
    }
    for cause, change in changes.items():
        camera.info = replace(INFO, **change)
        rig.until(lambda cause=cause: rig.says("detector", cause), camera.send)
        assert heard[-1].status == heard[-1].NO_CALIBRATION and rig.says("detector", "camera_calibration")


def test_a_wrong_camera_height_is_reported(rig):
    heard, camera = started(rig, {"camera_height_m": 2.0, "camera_pitch_rad": 0})
    rig.until(lambda: rig.says("detector", "measure camera_height_m"), camera.send, 0.03)
    assert heard[-1].detections


def test_a_detector_that_cannot_keep_up_says_so_and_the_newest_frame_wins(rig):
    heard, camera = rig.listen(topics.VALIDATED), rig.camera()
    rig.graph(detector="ism", min_height_px=70)
    sent = []

    def send():
        camera.stamp_ns -= 66 * 10**6
        camera.send()
        sent.append(camera.stamp_ns)

    rig.until(lambda: rig.says("detector", "lower max_megapixels") and len(heard) > 2, send, 1 / 30)
    assert int(rig.value("detector", "dropped")) > 2 * len(heard)
    rig.until_answered(camera, heard)
    assert sees(heard)() and len(heard) < len(sent) / 3
