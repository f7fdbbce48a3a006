# One message for each processed frame.
std_msgs/Header header  # the image's stamp, and the world frame. Without tf, the camera's frame

uint8 OK=0
uint8 NO_CALIBRATION=1  # there are no metres, so the list is empty whoever is there
uint8 BLIND=2           # a person could not be seen in the picture: the list has only those who are remembered
uint8 status

Person[] people
