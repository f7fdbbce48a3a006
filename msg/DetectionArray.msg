# One message for each processed frame: empty when nobody is there, and none when there is no frame.
std_msgs/Header header  # the camera's

uint8 OK=0
uint8 NO_CALIBRATION=1  # boxes and ids, but no positions
uint8 BLIND=2           # a person could not be seen in the picture: an empty list does not mean that nobody is there
uint8 status

Detection[] detections
Scene scene
