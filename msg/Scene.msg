# What later nodes need to know of a frame, besides the camera's pose.
uint64 epoch     # changes whenever all state must be forgotten
float64 time_s   # since the epoch's first frame
string detector

# pedestrians/frame is the camera's image, scaled and then turned clockwise.
uint32 source_width
uint32 source_height
float64 scale
uint16 rotation_deg

# The calibration of the camera's own image. cx and cy count from the first pixel's corner.
bool calibrated
float64[4] fx_fy_cx_cy
string distortion_model
float64[] distortion

# Points p of the ground satisfy ground_plane . p = 1, in metres, in the optical axes of pedestrians/frame.
uint8 GROUND_UNKNOWN=0
uint8 GROUND_FROM_PEOPLE=1
uint8 GROUND_FROM_MOUNT=2
uint8 GROUND_FROM_PEOPLE_AGAINST_MOUNT=3
uint8 ground_source
float64[3] ground_plane
float64[9] ground_covariance

# The background's motion about the frame's centre, summed over the epoch: x and y in pixels, log zoom, radians.
float64[4] motion

string[] cue_names
