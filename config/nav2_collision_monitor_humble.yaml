# For Humble, whose zones cannot depend on the velocity, and apply to every source: give this a monitor of its own.
# It also suits a robot that drives sideways, on any release. This is no certified safety device: see docs/nav2.md.
collision_monitor:
  ros__parameters:
    use_sim_time: false
    base_frame_id: base_link
    odom_frame_id: odom
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    transform_tolerance: 0.2
    source_timeout: 0.5  # Humble then ignores the source, and drives on. Later releases stop
    polygons: [stop_for_people, slow_for_people]
    observation_sources: [pedestrians]
    stop_for_people:
      type: circle
      radius: 1.5  # to the near side of a person's ring. The range of somebody near is rough: do not lower it
      action_type: stop
      max_points: 0
    slow_for_people:
      type: circle
      radius: 3.0
      action_type: slowdown
      slowdown_ratio: 0.4
      max_points: 0
    pedestrians:
      type: pointcloud
      topic: pedestrians/obstacles
      min_height: -2.0
      max_height: 3.0
