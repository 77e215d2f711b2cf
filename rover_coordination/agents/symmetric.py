"""The `es` learner's network: one small MLP rates each quadrant, and the rover heads for the best.

The same weights serve all four quadrants, so what is learnt about one direction holds for every one.
"""

from typing import NamedTuple, Self

from rover_coordination.settings.groups import LearningSettings
from rover_coordination.simd import Block, Floats, Lanes, kernel, maximum, sqrt

HIDDEN = 2
FIRST_WEIGHT, SECOND_WEIGHT, BIAS, OUTPUT_WEIGHT = range(4)
UNIT = 4
QUADRANT_WEIGHTS = HIDDEN * UNIT

# The scale of each kind of weight. One mutation size then suits them all.
ROVER_GAIN, BIAS_GAIN, OUTPUT_GAIN, FORWARD_GAIN = 2.0, 0.3, 14.0, 0.03
NEED_GAIN, MOST_NEED, CALL_GAIN, UNMET_GAIN = 2.0, 4.0, 12.0, 3.0
SATURATION, POI_KNEE, DARKNESS = 2.2, 0.9, 0.02


class Calibration(NamedTuple):
    """Factors that make a paper's sensor read 1 for one average thing, straight ahead and close by."""

    poi: float
    rover: float
    paper: bool  # whether those are the sensors

    @classmethod
    def create(cls, scenario: LearningSettings) -> Self:
        near = scenario.min_distance**2
        return cls(near / scenario.mean_poi_value, near, scenario.sensor_kind == "paper")


@kernel
def rating(weights: Floats, rover: Block, first: Lanes, second: Lanes) -> Lanes:
    total = 0.0
    for hidden in range(HIDDEN):
        unit = weights[hidden * UNIT : (hidden + 1) * UNIT]
        excitation = BIAS_GAIN * unit[BIAS][rover]
        excitation += unit[FIRST_WEIGHT][rover] * first + unit[SECOND_WEIGHT][rover] * second
        total += unit[OUTPUT_WEIGHT][rover] * excitation / (1.0 + SATURATION * abs(excitation))
    return total


@kernel
def paper_inputs(
    sensors: Floats, quadrant: int, rover: Block, calibration: Calibration
) -> tuple[Lanes, Lanes]:
    """Square roots turn inverse-square signals into inverse distances.

    Dividing by the whole POI signal keeps inputs the same size in a sparse world as in a dense one.
    """
    all_pois = sensors[0][rover] + sensors[1][rover] + sensors[2][rover] + sensors[3][rover]
    gain = 1.0 / (sqrt(all_pois * calibration.poi) + DARKNESS)
    nearness = sqrt(sensors[quadrant][rover] * calibration.poi)
    poi_input = gain * nearness * (1.0 + POI_KNEE) / (nearness + POI_KNEE)
    return poi_input, gain * ROVER_GAIN * sqrt(sensors[4 + quadrant][rover] * calibration.rover)


@kernel
def difference_inputs(sensors: Floats, quadrant: int, rover: Block) -> tuple[Lanes, Lanes]:
    """All that a rover could add in the quadrant, and the part of that which is unmet.

    Answering a call seldom pays within a step, so D says little about a weight for `unmet` alone.
    Need levels off, so that a far POI does not saturate the network and cancel a call.
    """
    need, unmet = sensors[quadrant][rover], sensors[4 + quadrant][rover]
    return NEED_GAIN * need / (1.0 + need / MOST_NEED) + CALL_GAIN * unmet, UNMET_GAIN * unmet


@kernel
def direction(
    weights: Floats, stride: int, sensors: Floats, rover: Block, calibration: Calibration
) -> tuple[Lanes, Lanes]:
    """Ahead and left, from -1 to 1. Quadrant q's weights start at q * stride.

    The last weight is a forward bias. The difference sensors go without it, so that a rover which
    reads nothing stands still.
    """
    ahead, left = FORWARD_GAIN * calibration.paper * weights[len(weights) - 1][rover], 0.0
    for quadrant in range(4):
        if calibration.paper:
            first, second = paper_inputs(sensors, quadrant, rover, calibration)
        else:
            first, second = difference_inputs(sensors, quadrant, rover)
        pull = rating(weights[quadrant * stride :], rover, first, second)
        if stride and not calibration.paper:  # with shared weights, the biases cancel anyway
            pull -= rating(weights[quadrant * stride :], rover, 0.0, 0.0)
        ahead += pull * (1.0, 0.0, -1.0, 0.0)[quadrant]
        left += pull * (0.0, 1.0, 0.0, -1.0)[quadrant]
    scale = 1.0 / maximum(maximum(abs(ahead), abs(left)), 1.0 / OUTPUT_GAIN)
    return ahead * scale, left * scale
