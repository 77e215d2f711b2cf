# The simulator has carried out a step.

int32 step
int32[] silent  # overdue rovers that sent no command, and so did not move
