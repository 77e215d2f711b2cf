"""Robots in a physics simulator, without ROS. They share no motion code with `sim` or `safety`."""
