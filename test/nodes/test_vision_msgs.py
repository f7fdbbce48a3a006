import pytest
from rig import PEOPLE, sees

from pedbayes_ros.ros import topics

vision = pytest.importorskip("vision_msgs.msg", reason="needs ROS's vision_msgs")
pytest.importorskip("message_filters", reason="needs ROS's message_filters")


def test_tracked_people_go_out_as_detection_2d(rig):
    heard, tracked, camera = rig.listen(topics.DETECTIONS_2D), rig.listen(topics.TRACKED), rig.camera()
    rig.graph()
    rig.until(lambda: heard and sees(tracked)(), camera.send)
    rig.until_answered(camera, heard, tracked)
    for theirs, ours in zip(heard[-1].detections, tracked[-1].detections, strict=True):
        assert (theirs.id, theirs.results[0].hypothesis.class_id) == (str(ours.id), "person")
        assert theirs.bbox.center.position.x == pytest.approx(ours.left + ours.width / 2)
        assert theirs.results[0].pose.pose.position == ours.position


def test_an_external_detector_is_paired_by_stamp_through_laps_and_its_faults_are_named(rig):
    validated, camera = rig.listen(topics.VALIDATED), rig.camera()
    publisher = rig.node.create_publisher(vision.Detection2DArray, "/yolo", 10)

    def send(class_id="0", late_ns=0):
        camera.send()
        boxes = vision.Detection2DArray(header=camera.last.header)
        boxes.header.stamp.nanosec += late_ns
        for left, top, width, height in (rig.street.box(person).tolist() for person in PEOPLE):
            one = vision.Detection2D(results=[vision.ObjectHypothesisWithPose()])
            one.results[0].hypothesis.class_id, one.results[0].hypothesis.score = class_id, 80.0
            one.bbox.center.position.x, one.bbox.center.position.y = left + width / 2, top + height / 2
            one.bbox.size_x, one.bbox.size_y = width, height
            boxes.detections.append(one)
        publisher.publish(boxes)

    rig.graph(detector="external", external_detections="/yolo")
    rig.until(lambda: rig.says("detector", "keeps its images' stamps"), lambda: send(late_ns=3 * 10**7))
    rig.until(
        lambda: rig.says("detector", "are human: if one means a person, set person_classes"), lambda: send("human")
    )
    for _ in range(2):
        rig.until(lambda: sees(validated)() and validated[-1].detections[0].score == 80, lambda: send(late_ns=10**6))
        rig.spin(0.5)
        validated.clear()
        camera.stamp_ns -= 20 * 10**9


def test_yolo_ross_own_type_feeds_the_stages(rig):
    yolo = pytest.importorskip("yolo_msgs.msg", reason="needs yolo_ros's yolo_msgs")
    validated, camera = rig.listen(topics.VALIDATED), rig.camera()
    publisher = rig.node.create_publisher(yolo.DetectionArray, "/yolo/detections", 10)

    def send():
        camera.send()
        boxes = yolo.DetectionArray(header=camera.last.header)
        for name, person in zip(("person", "bench"), PEOPLE, strict=True):
            (left, top, width, height), one = (
                rig.street.box(person).tolist(),
                yolo.Detection(class_name=name, score=0.9),
            )
            one.bbox.center.position.x, one.bbox.center.position.y = left + width / 2, top + height / 2
            one.bbox.size.x, one.bbox.size.y = width, height
            boxes.detections.append(one)
        publisher.publish(boxes)

    rig.graph(detector="external", external_detections="/yolo/detections", external_type="yolo_msgs")
    rig.until(sees(validated, 1), send)
    assert validated[-1].detections[0].position.x == pytest.approx(PEOPLE[0].x, abs=0.3)
