"""Whole trials in compiled code, without ROS."""
