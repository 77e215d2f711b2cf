# An ordered mission's controllers, which every rover carries. Sent again after each injection.

string run
int32 version
string description  # JSON: the pools, and how `weights` divides among their behaviours
float32[] weights
