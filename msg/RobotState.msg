# A real robot's guard reports, 20 times a second.

int32 rover
string settings          # a digest of the settings that every node must share
float64 clock            # seconds on the guard's own clock

bool located             # whether the pose is fresh and can be trusted
float64[3] pose          # x, y in metres and heading in radians, in the map frame
float64 uncertainty      # metres by which odometry may have drifted from the truth
bool observing           # whether it counts in the score: located, and not taken out

bool driving             # whether it is free to move
bool failed              # whether a trouble of its own would hold it even after a start
string condition         # what holds or blocks it; empty if nothing does
uint32 latch             # identifies its latched e-stop; 0 if there is none
float64 permitted_until  # on its clock: until when it may rejoin unasked; NaN if it cannot yet say

string odom_frame        # the name of its odometry's frame; empty with AMCL, or if not located
float64[3] odom_pose     # that frame's pose in the map frame

float32[] obstacles      # x, y in the map frame of laser returns that no wall or robot explains
uint32 thwarted          # how often it has found no way round something

# With `without_world`, guards listen to each other too:
bool stopped             # whether the last that it heard of the mission is that it does not run
bool alone               # whether it has lost the world while the mission ran,
bool carrying_on         # and has the time and the majority to go on without it
float64[] sightings      # per robot: x, y, heading, age and uncertainty, as in Traffic
float64[] heard_at       # per robot, on that robot's clock: its latest report that this guard has
