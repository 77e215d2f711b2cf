"""What a real robot and its base station decide and remember. Nothing here imports ROS."""
