# A rover's controller, sent at the start of each window and at the end of the run.

string run
int32 rover
int32 step  # or -1 for a real rover's greeting, in which only `rover` and `settings` count
string settings
float32[] weights
int32 pool  # in an ordered mission, where it reports every step: the pool that it chose

# Where the rover's node runs, and whether Numba compiled its kernels.
string host
int32 pid
bool compiled
