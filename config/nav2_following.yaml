# Nav2's following server, on pedestrians/target, behind a collision monitor whose zones leave it room. See docs/nav2.md.
following_server:
  ros__parameters:
    base_frame: base_link
    fixed_frame: odom
    # To the person's centre. Their ring begins 0.3 m nearer, which is still outside both zones below.
    desired_distance: 2.5
    linear_tolerance: 0.2
    skip_orientation: true  # the target's orientation is not the way that they face
    filter_coef: 0.5  # the target is filtered already, and the default of 0.1 would lag behind them
    detection_timeout: 1.0  # until then it drives on towards where a lost target was
    search_by_rotating: true
    max_retries: 10
    transform_tolerance: 0.2
    controller:
      use_collision_detection: false  # it refuses to start with this; the collision monitor stands in
      v_linear_max: 0.8
      v_angular_max: 1.0

collision_monitor:
  ros__parameters:
    use_sim_time: false  # Humble's launch file sets it only if it is here
    base_frame_id: base_link
    odom_frame_id: odom
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    transform_tolerance: 0.2
    source_timeout: 0.5
    polygons: [stop_for_people, slow_for_people]
    stop_for_people:
      type: circle
      radius: 1.5
      action_type: stop
      min_points: 4
    slow_for_people:
      type: circle
      radius: 1.9
      action_type: slowdown
      slowdown_ratio: 0.4
      min_points: 4
    observation_sources: [pedestrians]
    pedestrians:
      type: pointcloud
      topic: pedestrians/obstacles
      min_height: -2.0
      max_height: 3.0
