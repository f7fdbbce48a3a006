rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 133333333
  files:
  - duration:
      nanoseconds: 133333333
    message_count: 6
    path: messages-0.1.0.mcap
    starting_time:
      nanoseconds_since_epoch: 1066666667
  message_count: 6
  relative_file_paths:
  - messages-0.1.0.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1066666667
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 3
    topic_metadata:
      name: /pedestrians/validated
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pedbayes_ros/msg/DetectionArray
      type_description_hash: 
        RIHS01_86b7205aaebd9b38bb38176cdd1c7f50044c81ee573708d256b7ead3b406cbfb
  - message_count: 3
    topic_metadata:
      name: /pedestrians/tracked
      offered_qos_profiles: ''
      serialization_format: cdr
      type: pedbayes_ros/msg/DetectionArray
      type_description_hash: 
        RIHS01_86b7205aaebd9b38bb38176cdd1c7f50044c81ee573708d256b7ead3b406cbfb
  version: 8
