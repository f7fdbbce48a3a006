# Copy this file, change it, and pass it as pedbayes_params_file:=. docs/reference.md lists every parameter.
# The /** keys hold in any namespace.
/**/detector:
  ros__parameters:
    max_megapixels: 0.55
    min_height_px: 48.0
    # camera_height_m: 0.6
    # camera_pitch_rad: 0.0

/**/background:
  ros__parameters:
    background_memory_s: 60.0

/**/reidentifier:
  ros__parameters:
    remember_s: 60.0
