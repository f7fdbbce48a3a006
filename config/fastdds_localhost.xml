<?xml version="1.0" encoding="UTF-8"?>
<!-- fastdds_large_images.xml without the network, for Humble with ROS_LOCALHOST_ONLY=1. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>frames_in_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>17000000</segment_size>
      <port_queue_capacity>128</port_queue_capacity>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="pedbayes" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>frames_in_shared_memory</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
