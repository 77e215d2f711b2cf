# The world tells every guard where the robots are, 20 times a second. Without it, guards stop.

string run
string settings
bool running
bool estop           # every guard is to latch

# Per robot:
float64[] x          # metres in the map frame: where it was last seen, or else its start
float64[] y
float64[] age        # seconds since then
bool[] under_way     # whether it may have left its start in this run
uint32[] released    # the latch that release_estop has released
