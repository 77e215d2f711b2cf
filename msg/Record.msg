# Steps that a robot has seen and the world node has not scored, so that a world which returns can.

string run
int32 rover      # whose record this is
int32 first      # the first step in this message
int32 latest     # the step that the robot is at; more messages follow, until the world is there
int32 alone_from # the first step that it ended without the world, and so with no POI replaced

# Per step, and per rover:
float32[] poses  # x, y in world units and heading, at the end of the step
int32[] faults   # flags, as in Observation

# Per POI that a lidar found obstructed: the step, the rover, the POI, and how, as in Observation.
int32[] obstructions
