"""What starts a live swarm, and keeps it apart from others. Nothing here imports ROS."""
