<?xml version="1.0" encoding="UTF-8"?>
<!-- Lets Fast DDS carry camera frames on one machine. Our nodes use it unless you have a profile of your own.
     Name it in FASTRTPS_DEFAULT_PROFILES_FILE for the camera's process too. It costs 17 MB of shared memory.
     The nodes that send no frames take a smaller segment.

     A segment holds at most port_queue_capacity buffers of up to 65,500 bytes. With room for twice that many and one
     more, some hole always fits the next, wherever those lie that a killed reader has left behind. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>frames_in_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>17000000</segment_size>
      <port_queue_capacity>128</port_queue_capacity>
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
      <!-- The standard's offset of the port for data. Each of our nodes draws another. -->
      <port><offsetd3>11</offsetd3></port>
      <builtin>
        <discovery_config>
          <!-- A node that has missed the first announcements would wait 3 s for the next. -->
          <leaseAnnouncement><sec>1</sec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
