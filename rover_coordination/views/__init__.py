"""Pictures of the swarm, shared by summaries, replays, `rovers watch` and rqt. No ROS."""
