# A thousand rovers at the paper's density, with sensors of finite range. For `rovers run`.
rovers: 1000
pois: auto
world_size: auto
start: scattered
sensor_range: 25
