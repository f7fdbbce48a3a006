# People for the planner. Copy the block `people` into your global costmap, and name it last in `plugins`.
# It needs the nonpersistent_voxel_layer package: Nav2's own obstacle layer would keep a trail behind each person.
global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: odom
      robot_radius: 0.3
      rolling_window: true
      width: 16
      height: 16
      plugins: [people]
      people:  # a container, so that walls keep their own, smaller inflation
        plugin: nav2_costmap_2d::PluginContainerLayer
        plugins: [pedestrian_layer, inflation_layer]
        pedestrian_layer:
          plugin: nav2_costmap_2d/NonPersistentVoxelLayer
          max_obstacle_height: 3.0
          origin_z: 0.0
          z_resolution: 0.2
          z_voxels: 16
          mark_threshold: 0
          observation_sources: pedestrians
          pedestrians:
            topic: /pedestrians/paths  # with the robot's namespace in front, if it has one
            data_type: PointCloud2
            marking: true
            clearing: false
            min_obstacle_height: -2.0
            max_obstacle_height: 3.0  # the default, 0, ignores every point
            obstacle_max_range: 10.0  # the default is 2.5
            expected_update_rate: 0.0  # a pause must not abort the goal: the monitor stops the robot meanwhile
        inflation_layer:
          plugin: nav2_costmap_2d::InflationLayer
          inflation_radius: 1.6  # beyond the stop zone's far corners, so that a free cell allows any heading
          cost_scaling_factor: 1.0
