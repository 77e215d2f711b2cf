# The world before one step, in world units from the arena's lower left corner.
# It is repeated until the step is complete.

builtin_interfaces/Time stamp  # a rover answers with a command that bears this stamp
int32 step
int32 steps                    # the length of the run
bool finished                  # the run is over: report, and do not move
string run                     # differs between runs
string settings                # a digest of the settings that every node must share

float32[] rover_x
float32[] rover_y
float32[] rover_heading

# By number, up to the last that has been in use. A value of 0 stands for no POI.
float32[] poi_x
float32[] poi_y
float32[] poi_value

# Per rover, a sum of flags: 1 actuator, 2 communication, 4 controller, 8 reversed, 16 dropped,
# 32 stuck, 64 absent, 128 dead, 256 sensor, 512 skewed.
int32[] faults

# Per rover, its evaluation for step - 1; empty at step 0. It travels here, since messages on
# different topics have no order, and a rover must learn before it acts.
float32[] evaluations

# The window's gossip, at its second step: who sent a controller, and their weights end to end.
int32[] gossip_senders
float32[] gossip_weights

# Per real robot and POI: 1 if its lidar finds the POI hidden, 2 if it has given the POI up, or else 0.
# It is empty if all are 0.
uint8[] obstructed

# Rovers that the simulator is to wait for no longer.
int32[] overdue

# In an ordered mission, where POI n is of type n:
int32 episode       # when it changes, the simulator moves the rovers to the poses above
int32 team_version  # of the Team to use
int32[] seen        # per type: 1 once it has been observed in this episode
int32[] choice      # per pool: this episode's behaviour
