# Among the nodes: where the camera is, looked up once so that all agree. The axes are those of pedestrians/frame.
std_msgs/Header header  # the camera's

# In a world of the epoch's own, which never jumps. Rotations are row-major.
float64[9] rotation
float64[3] position
float64[3] velocity
float64[3] angular_velocity
float64 speed_sigma
float64 turn_variance   # summed over the epoch
float64 shift_variance

uint8 UNKNOWN=0
uint8 FROM_FLOW=1
uint8 FROM_TF=2
uint8 source  # of the last step

string world_frame  # empty while tf does not know the camera
float64[9] world_rotation
float64[3] world_position

bool is_body_frame  # the header's frame has x forward and z up

int64 arrived_ns       # when the image reached the detector, by the system's clock. Latencies count from it
uint32 model_checksum  # of the detector's model, which every node must have
