# A real robot's guard reports, 20 times a second.

int32 rover
string settings      # a digest of the settings that every node must share
bool located         # whether the pose is fresh and can be trusted
float64[3] pose      # x, y in metres and heading in radians, in the map frame
string condition     # why it is held; empty if it is not
bool failed          # whether that is the robot's own trouble, for which it counts as dropped
uint32 latch         # identifies its latched e-stop; 0 if there is none
