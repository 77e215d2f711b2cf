# The scores of one window.

std_msgs/Header header
int32 step    # the step at which the window ended
float64 g     # the team score
float32[] d   # each rover's difference evaluation
