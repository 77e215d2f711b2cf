# All that a viewer shows, complete in each message. Published only while someone subscribes.
# Lengths are in world units, and tables are flattened row by row.

int32 step
int32 steps
string status          # starting, running, paused, e-stopped or finished
float64[2] size
float64[2] origin      # the lower left corner, in metres in the map frame
float64 metres_per_unit
float64 bound          # the G per window that is about the most possible

int32[2] wall_pixels   # the rows and columns of a picture of the map's walls, which covers `size`
uint8[] walls          # its pixels, eight to a byte and the bottom row first

float32[] rovers       # per rover: x, y, heading
int32[] faults         # per rover: flags, as in Observation
string[] holds         # per rover: what holds a real robot back, if anything
string[] conditions    # per rover: its faults, or what holds a real robot back, in words
float32[] differences  # per rover: D of the last whole window
float32[] sensors      # per rover: POI sensors front, left, back, right, then rover sensors
float32[] trails       # per recent step, oldest first, and per rover: x, y

float32[] pois         # per POI: x, y, value as a share of the greatest (0: none), observer or -1
bool[] neglected       # per POI: whether it has gone unobserved for over `neglected_after`
string[] poi_labels    # in an ordered mission: each POI's type, ticked once seen,
string[] rover_labels  # and the pool that each rover has chosen
float32[] curve        # per point: step, G
int32[] mark_steps     # when faults came and went,
string[] mark_kinds    # and which; "healthy" stands for a cleared one
