<?xml version="1.0" encoding="UTF-8"?>
<!-- Lets Fast DDS carry best-effort camera frames on one machine. Name this file in FASTRTPS_DEFAULT_PROFILES_FILE,
     for the camera's process and for ours. It costs about 25 MB a process. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>frames_in_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>network</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="pedbayes" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>frames_in_shared_memory</transport_id>
        <transport_id>network</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
