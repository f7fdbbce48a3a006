# A costmap layer of people. Copy pedestrian_layer into your costmap, and name it in `plugins` before the inflation layer.
# It needs the nonpersistent_voxel_layer package: Nav2's own obstacle layer would keep a trail behind each person.
local_costmap:
  local_costmap:
    ros__parameters:
      rolling_window: true
      global_frame: odom
      width: 10
      height: 10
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
          topic: /pedestrians/obstacles  # with the robot's namespace in front, if it has one
          data_type: PointCloud2
          marking: true
          clearing: false
          min_obstacle_height: -2.0
          max_obstacle_height: 3.0  # the default, 0, ignores every point
          obstacle_max_range: 10.0  # the default is 2.5
          expected_update_rate: 0.5  # in seconds; after that the costmap counts as stale
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.7
