import csv
from pathlib import Path

import numpy as np
import pytest

from rover_coordination import run, sweep
from rover_coordination.errors import InputError
from rover_coordination.studies.statistics import estimate, paired_difference

WORLD = {"steps": 30, "trials": 12}


def test_a_sweep_from_python_pairs_its_trials_and_writes_no_folder():
    result = sweep({"rovers": range(2, 4), "faults": ["none", ["dead", "sensor"]]}, **WORLD)
    assert result.final_G.shape == (2, 2, 12) and not list(Path().iterdir())
    broken = run(rovers=3, faults="dead,sensor", **WORLD).final_G
    np.testing.assert_allclose(result.final_G[1, 1], broken)
    last = result.rows[-1]
    assert last["rovers_difference"] == pytest.approx((broken - result.final_G[0, 1]).mean())
    assert last["faults_difference"] == pytest.approx((broken - result.final_G[1, 0]).mean())
    assert last["faults_difference_high"] < 0 and "minus faults=none" in repr(result)


def test_curves_have_bands_and_figures_come_as_svg_or_pdf():
    sweep({"rovers": [3]}, out="s", figures="svg", **WORLD)
    first = next(csv.DictReader(Path("s/curves.csv").read_text().splitlines()))
    band = [float(first[name]) for name in ("G", "ci95_low", "ci95_high")]
    np.testing.assert_allclose(band, estimate(run(rovers=3, **WORLD).G[:, 0]), 1e-8)
    assert "<svg" in Path("s/curves.svg").read_text()
    Path("s/sweep.svg").write_text("the user's own")
    sweep({"rovers": [3]}, out="s", figures="pdf", **WORLD)
    assert Path("s/sweep.pdf").read_bytes().startswith(b"%PDF")
    assert [path.name for path in Path("s").glob("*.svg")] == ["sweep.svg"]


@pytest.mark.parametrize("count", [4, 15, 100])
def test_the_interval_of_a_paired_difference_holds_the_truth_95_times_in_100(count):
    random, held = np.random.default_rng(count), 0
    for _ in range(400):
        shared = 100 * random.normal(size=count)
        found = paired_difference(shared + random.normal(1, 1, count), shared)
        held += found.low < 1 < found.high
    assert 368 <= held <= 392


@pytest.mark.parametrize(
    "over", [["rovers"], {"rovers": 3}, {"faults": "dead"}, {"rovers": [3, "3"]}]
)
def test_axes_of_the_wrong_shape_are_refused(over):
    with pytest.raises(InputError):
        sweep(over)
