"""The ROS 2 nodes: they translate messages for the kernels. Only this sub-package imports ROS."""
