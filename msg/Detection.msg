# The part of the body that is in the picture, in pixels of the camera's own image.
float64 left
float64 top
float64 width
float64 height

float64 head_sigma_px  # standard deviations of the rows of head and feet
float64 feet_sigma_px
bool truncated         # whether the border cuts the person, and so bounds the box

float64 score          # the detector's own
float64 probability    # of a person, given all the evidence. On pedestrians/tracked, over all sightings; 0 before scored
Evidence[] evidence    # why; on pedestrians/scored and validated only

# The ground point under the person, in metres, in the header's frame. An optical one has x right, y down, z forward.
bool has_position
geometry_msgs/Point position
float64[9] position_covariance  # row-major

# On pedestrians/tracked only.
uint64 id                   # 0 for none; never reused after a reset or a restart
float64 seconds_since_seen  # above 0, the person is only predicted
bool has_velocity
geometry_msgs/Vector3 velocity  # the rate of change of position, so it includes the robot's own motion
float64[9] velocity_covariance

# Among the nodes.
float64[4] frame_box  # the whole body: left, top, width, height in pixels of pedestrians/frame
uint64 chain          # lasts while flow links a candidate from frame to frame; 0 for none
float64[] cues        # one for each of the scene's cue_names
