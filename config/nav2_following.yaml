# For following.launch.py: Nav2's following server, and the collision monitor behind it. See docs/nav2.md.
following_server:
  ros__parameters:
    controller_frequency: 20.0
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

# As nav2_collision_monitor.yaml, but it slows the robot only within 1.9 m, so that it can keep up with the target.
collision_monitor:
  ros__parameters:
    use_sim_time: false
    base_frame_id: base_link
    odom_frame_id: odom
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    transform_tolerance: 0.2
    polygons: [stop_for_people, slow_for_people]
    observation_sources: [pedestrians]
    stop_for_people:
      type: velocity_polygon
      action_type: stop
      sources_names: [pedestrians]
      min_points: 1
      holonomic: false
      velocity_polygons: [turning, forward, backward]
      turning:
        points: "[[0.001, 0.001], [0.001, -0.001], [-0.001, -0.001], [-0.001, 0.001]]"
        linear_min: -0.001
        linear_max: 0.001
        theta_min: -100.0
        theta_max: 100.0
      forward:
        points: "[[1.5, 0.4], [1.5, -0.4], [0.0, -0.4], [0.0, 0.4]]"
        linear_min: 0.0
        linear_max: 100.0
        theta_min: -100.0
        theta_max: 100.0
      backward:
        points: "[[-0.3, 0.4], [-0.3, -0.4], [-1.0, -0.4], [-1.0, 0.4]]"
        linear_min: -100.0
        linear_max: 0.0
        theta_min: -100.0
        theta_max: 100.0
    slow_for_people:
      type: circle
      radius: 1.9
      action_type: limit
      sources_names: [pedestrians]
      min_points: 1
      linear_limit: 0.3
      angular_limit: 1.0
    pedestrians:
      type: pointcloud
      topic: pedestrians/obstacles
      source_timeout: 0.5
      min_height: -2.0
      max_height: 3.0
