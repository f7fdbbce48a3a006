"""Where a camera publishes, by ROS's conventions."""

CAMERA_IMAGE = "/camera/image_raw"
CAMERA_FRAME = "camera_optical_frame"  # of replayed sequences


def camera_info_beside(image_topic: str) -> str:
    """Where image_transport puts an image topic's calibration."""
    namespace, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{namespace}{slash}camera_info"
