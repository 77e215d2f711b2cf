# Breaks or mends rovers, from the next step on.

# actuator, communication, controller or reversed; several with commas.
# With `clear`, an empty kind means every kind.
string kind

# Either these rovers,
int32[] rovers
# or this share of the team (0 to 1), in an order that the seed fixes.
# With `clear`, giving neither means every rover.
float64 fraction

bool clear
