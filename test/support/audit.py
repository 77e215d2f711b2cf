"""Reads a run folder's audit files as an outside script would."""

import csv
import itertools
from pathlib import Path

import numpy as np
import yaml


def events(folder):
    path = Path(folder, "events.csv")
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def assert_coverage_matches_trace(folder):
    """From the places in the trace alone, which must have every step."""
    trace = np.load(Path(folder, "trace.npz"))
    given = yaml.safe_load(Path(folder, "scenario.yaml").read_text())
    ranges = given["min_distance"], given["observation_range"], given["sensor_range"]
    reach, scale = min(each for each in ranges if each != "unlimited"), given["metres_per_unit"]
    corner = [0, 0] if given["arena"] == "auto" else [given["arena"][axis][0] for axis in "xy"]
    rovers, present = trace["rovers"][..., :2], trace["faults"] & (64 | 128) == 0
    expected = []
    for poi, history in enumerate(trace["pois"].swapaxes(0, 1)):
        distances = np.linalg.norm(rovers - history[:, None, :2], axis=2)
        observed = ((distances <= reach) & present).any(axis=1)
        steps = zip(history[:, :3].tolist(), observed.tolist(), strict=True)
        for (*place, value), life in itertools.groupby(steps, lambda step: step[0]):
            marks = "".join("x" if seen else "." for _, seen in life)
            gap = max(map(len, marks.split("x"))) * given["seconds_per_step"]
            metres, share = np.multiply(place, scale) + corner, marks.count("x") / len(marks)
            expected += [[poi, *metres, value, share, gap]] * (value > 0)
    header, *rows = csv.reader(Path(folder, "coverage.csv").read_text().splitlines())
    assert trace["stride"] == 1 and header == ["poi", "x", "y", "value", "observed", "longest_gap"]
    np.testing.assert_allclose(np.array(rows, float), expected, rtol=1e-8, atol=1e-9)
