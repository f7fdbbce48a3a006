# For Jazzy and later. It stops the robot for whoever is in its way, and slows it near anybody else.
# This is no certified safety device: see docs/nav2.md.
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

    # The commanded speed picks one of three rectangles. They fit a robot of up to 0.6 m that cannot drive sideways.
    stop_for_people:
      type: velocity_polygon
      action_type: stop
      sources_names: [pedestrians]
      min_points: 1  # the cloud has no stray points, and those of a wide ring are far apart
      holonomic: false
      velocity_polygons: [turning, forward, backward]
      turning:  # next to nothing, so that it can always turn. If yours is not round, put in what its corners sweep
        points: "[[0.001, 0.001], [0.001, -0.001], [-0.001, -0.001], [-0.001, 0.001]]"
        linear_min: -0.001
        linear_max: 0.001
        theta_min: -100.0
        theta_max: 100.0
      forward:  # to the near side of a person's ring. The range of somebody near is rough: do not shorten it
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
      radius: 3.0
      action_type: limit
      sources_names: [pedestrians]
      min_points: 1
      linear_limit: 0.3
      angular_limit: 1.0
    pedestrians:
      type: pointcloud
      topic: pedestrians/obstacles
      source_timeout: 0.5  # no cloud comes from a dead or uncalibrated camera. After this long the robot stops
      # The rings are 0.3 m above the estimated ground. The default band, 0.05 to 0.5 m, would lose them to a small error.
      min_height: -2.0
      max_height: 3.0
