# Slows the robot near people, and stops it before them. This is no certified safety device: see docs/nav2.md.
collision_monitor:
  ros__parameters:
    use_sim_time: false  # Humble's launch file sets it only if it is here
    base_frame_id: base_link
    odom_frame_id: odom
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    transform_tolerance: 0.2
    # No cloud comes while the camera is blind, uncalibrated or dead. After this long Jazzy and later stop the robot.
    source_timeout: 0.5
    polygons: [stop_for_people, slow_for_people]
    # Circles, since the syntax of polygons differs between releases. Humble ignores min_points, and needs 4 points too.
    stop_for_people:
      type: circle
      radius: 1.5  # to the near side of a person's ring. The range of a near person is rough: do not lower it
      action_type: stop
      min_points: 4
    slow_for_people:
      type: circle
      radius: 3.0
      action_type: slowdown
      slowdown_ratio: 0.4
      min_points: 4
    observation_sources: [pedestrians]
    pedestrians:
      type: pointcloud
      topic: pedestrians/obstacles
      # The rings are 0.3 m above the estimated ground. The default band, 0.05 to 0.5 m, would lose them to a small error.
      min_height: -2.0
      max_height: 3.0
