# The world tells every guard where the robots are, 20 times a second. Without it, guards stop.

string run
string settings
bool running
bool estop                 # every guard is to latch

# Per robot:
float64[] x                # metres in the map frame: where it was last seen, or else its start
float64[] y
float64[] heading          # radians
float64[] age              # seconds since then
float64[] uncertainty      # metres, as it last reported
bool[] under_way           # whether it may have left its start in this run
bool[] roaming             # whether it is out of touch, and may be carrying on without the world
uint32[] released          # the latch that release_estop has released

# Per robot, on its guard's clock, so that a message that was held up permits nothing:
float64[] heard_at         # its latest report that the world has
float64[] asked_at         # when a person last called start; -inf since a pause or an e-stop
float64[] permitted_until  # as it last reported, for a guard that is respawned
