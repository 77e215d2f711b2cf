# The scores of one window.
# It has no header, so that rqt_plot draws it against the time of arrival at any `speed`.

int32 step    # the step at which the window ended
float64 g     # the team score
float32[] d   # each rover's difference evaluation
