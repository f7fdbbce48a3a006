# The camera of the demo's video, PETS 2009's first view (University of Reading), rounded from its published calibration.
image_width: 768
image_height: 576
camera_matrix: {rows: 3, cols: 3, data: [1185, 0, 324, 0, 1195, 283, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.16, 0.07, 0, 0, 0]}
