"""The rover problem as kernels over arrays of rovers. No ROS and no files."""
