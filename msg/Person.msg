uint64 id            # as on pedestrians/tracked; 0 until one is given
float64 probability  # that somebody is there

geometry_msgs/Point position    # the ground point under the person
float64[9] position_covariance  # row-major
geometry_msgs/Vector3 velocity  # over the ground: the robot's own motion is taken out
float64[9] velocity_covariance

float64 height_m  # 0 if unknown
float64 radius_m  # of a ring about position that covers them
bool is_moving
float64 seconds_since_seen  # above 0, they are predicted or held
