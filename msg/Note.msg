# Something that a robot's node adds to the mission's events.csv.

int32 rover
string event
string detail
