import csv
import math
import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from swarm import ROVERS, rovers, wait_for, words

from rover_coordination import Scenario, evaluate, run
from rover_coordination.errors import InputError
from rover_coordination.results.files import write_table
from rover_coordination.studies import claims, provenance, statistics
from rover_coordination.studies.grid import Piece
from rover_coordination.studies.properties import factoredness, sensitivity
from rover_coordination.studies.sweep import sweep_into_folder as sweep
from rover_coordination.studies.workers import here
from rover_coordination.training.runner import Batch

GRID = [
    "sweep",
    "--over",
    "rovers=20,31",
    "--over",
    "faults=none,actuator+controller",
    "trials:=160",
]


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_intervals_cover_the_truth_95_times_in_100():
    samples = np.random.default_rng(0).normal([[6], [2]], 1, (1000, 2, 8))
    means = [statistics.estimate(above) for above, _ in samples]
    ratios = [statistics.ratio(*pair) for pair in samples]
    assert np.mean([low < 6 < high for _, low, high in means]) == pytest.approx(0.95, abs=0.02)
    assert np.mean([low < 3 < high for _, low, high in ratios]) == pytest.approx(0.95, abs=0.02)
    assert statistics.ratio(np.array([1.0, 2, 3]), np.array([-1.0, 0, 2])).high == math.inf


def test_verdicts_follow_the_interval():
    verdicts = [
        claims.above("", "", statistics.Estimate(0, low, low + 1)).verdict for low in (1, -0.5, -2)
    ]
    assert verdicts == ["reproduced", "inconclusive", "not reproduced"]
    noise = np.array([-0.1, 0, 0.1])
    assert [claims.within("", "", noise + mean, 1).verdict for mean in (0, 1, -2)] == verdicts


def test_d_is_factored_and_more_sensitive_than_g():
    assert factoredness("D", 400).aligned.mean == factoredness("G", 400).aligned.mean == 1
    assert factoredness("random", 400).aligned.mean == pytest.approx(0.5, abs=0.1)
    assert 0.6 < factoredness("D", 400, faults="communication").aligned.mean < 0.9
    assert factoredness(lambda *state: -evaluate(*state)[1], 100).aligned.mean == 0
    assert sensitivity("D", 400).ratio_of_means > 4 * sensitivity("G", 400).ratio_of_means


def test_sharing_the_steps_before_a_fault_changes_nothing():
    variants = [
        Scenario(trials=3, steps=120, faults=fault) for fault in ("controller", "none", "actuator")
    ]
    batch = Batch(*variants)
    batch.run(lambda: None)
    for number, variant in enumerate(variants):
        np.testing.assert_array_equal(batch.result(number).scores, run(variant).scores)


def test_the_reproduction_writes_figures_data_and_verdicts():
    assert rovers("reproduce", "difference", trials=6, steps=600, out="paper").returncode == 0
    assert {path.name for path in Path("paper").glob("*.png")} == {
        f"fig{n}.png" for n in range(4, 10)
    }
    finals = [float(row["final_G"]) for row in rows("paper/final.csv")][-6:]
    direct = run(learner="paper", faults="controller", trials=6, steps=600).final_G
    np.testing.assert_allclose(finals, direct, rtol=1e-9)
    assert len(rows("paper/curves.csv")) == 12 * 40
    report, table = Path("paper/report.md").read_text(), {}
    for row in rows("paper/final.csv"):
        table.setdefault((row["faults"], row["evaluation"]), []).append(float(row["final_G"]))
    for fault, rival in [key for key in table if key[1] != "D"]:
        paired = stats.ttest_rel(table[fault, "D"], table[fault, rival])
        low, high = paired.confidence_interval()
        verdict = "reproduced" if low > 0 else "not reproduced" if high < 0 else "inconclusive"
        claim = f"D beats {rival} (fault: {fault}) | final G, D minus {rival} > 0"
        assert f"| {claim} | {(low + high) / 2:.2f} [{low:.2f}, {high:.2f}] | {verdict} |" in report
    assert len(table) == 12


def test_a_killed_sweep_resumes_to_the_same_table(processes):
    assert rovers(*GRID, threads=2, out="whole").returncode == 0
    killed = processes.start([*ROVERS, *GRID, *words(threads=1, out="resumed")])
    wait_for(lambda: len(list(Path("resumed").glob("pieces/*.npz"))) >= 2)
    killed.signal(signal.SIGKILL)
    assert not Path("resumed/trials.csv").exists()
    next(Path("resumed").glob("pieces/*.npz")).write_text("damaged")
    assert not rovers(*GRID, threads=1, out="resumed").stderr.startswith("0 of")
    assert Path("resumed/trials.csv").read_text() == Path("whole/trials.csv").read_text()
    last = float(rows("whole/summary.csv")[-1]["final_G"])
    assert last == pytest.approx(
        run(rovers=31, faults="actuator,controller", trials=160).final_G.mean()
    )
    assert "already holds results" in rovers(*GRID, seed=1, out="whole").stderr


def test_a_sweep_can_be_extended_but_not_changed():
    Path("mine.py").write_text("def f(rovers, *_): return rovers[:, 0]")
    axes, settings = {"evaluation": ["D", "mine.py:f"]}, {"steps": 30, "out": "s"}
    for trials in (2, 3):
        sweep(axes, settings | {"trials": trials})
    curve = [float(row["G"]) for row in rows("s/curves.csv") if row["evaluation"] == "D"]
    np.testing.assert_allclose(curve, run(steps=30, trials=3).G.mean(axis=0))
    for change in ({"trials": 2}, {"seed": 1}):
        with pytest.raises(InputError, match=f"differs in {next(iter(change))};"):
            sweep(axes, settings | {"trials": 3} | change)
    Path("mine.py").write_text("def f(rovers, *_): return rovers[:, 1]")
    with pytest.raises(InputError, match="a file that it names"):
        sweep(axes, settings | {"trials": 3})
    assert "[:, 0]" in next(Path("s").glob("mine_*.py")).read_text()
    with pytest.raises(InputError, match="already holds results"):
        run(**settings)


def test_a_sweep_never_reuses_what_other_code_made():
    Path("mine.py").write_text(
        "def f(rovers, *_):\n    import near\n    return near.far.pick(rovers)"
    )
    Path("near.py").write_text("from lib import far")
    Path("lib").mkdir()
    pick = "def pick(rovers): return rovers[:, int(open('axis').read())]"

    def table(source, axis, **settings):
        Path("lib/far.py").write_text(source)
        Path("axis").write_text(axis)
        outcome = rovers("sweep", "--over", "evaluation=mine.py:f", steps=60, out="s", **settings)
        return outcome.stderr if outcome.returncode else rows("s/trials.csv")

    first = table(pick, "0")
    assert "differs in the module lib" in table(f"{pick} * -1", "0")
    second = table(f"{pick} * -1", "0", overwrite=True)
    third = table(f"{pick} * -1", "1", overwrite=True)
    assert len({each[0]["final_G"] for each in (first, second, third)}) == 3


def test_the_digest_of_our_code_covers_files_without_kernels(monkeypatch):
    shutil.copytree(
        provenance.PACKAGE, "copy", ignore=shutil.ignore_patterns("__pycache__", "*.so")
    )
    monkeypatch.setattr(provenance, "PACKAGE", Path("copy"))
    before = provenance.own_digest.__wrapped__()
    Path("copy/sim/schedule.py").write_text("")
    assert provenance.own_digest.__wrapped__() != before


def test_threads_take_pieces_only_as_they_need_them():
    scenario, numbers = Scenario(steps=15, rovers=2), iter(range(10_000))
    work = here((Piece("", scenario, range(n, n + 1), None) for n in numbers), 2)
    next(work)
    work.close()
    assert next(numbers) < 10


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_table(processes):
    pytest.importorskip("distributed")
    import json

    dask = shutil.which("dask", path=Path(sys.executable).parent) or "dask"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    processes.start([dask, "scheduler", *local, "--port", "0", "--scheduler-file", "cluster.json"])
    wait_for(
        lambda: Path("cluster.json").exists() and Path("cluster.json").read_text().endswith("}")
    )
    address = json.loads(Path("cluster.json").read_text())["address"]
    workers = [
        processes.start([dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"])
        for _ in "ab"
    ]
    wait_for(lambda: all("Registered to" in worker.log for worker in workers))
    running = processes.start([*ROVERS, *GRID, "--cluster", address, "out:=cluster"])
    wait_for(lambda: len(list(Path("cluster").glob("pieces/*.npz"))) >= 2)
    workers[0].signal(signal.SIGKILL)
    assert not Path("cluster/trials.csv").exists()
    running.finish()
    assert rovers(*GRID, out="local").returncode == 0
    assert Path("cluster/trials.csv").read_text() == Path("local/trials.csv").read_text()


@pytest.mark.parametrize(
    ("axes", "cause"),
    [
        ({}, "at least one"),
        ({"roverz": ["1"]}, "did you mean rovers"),
        ({"rovers": ["3", "0"]}, "from 1 to"),
        ({"speed": ["1", "2"]}, "cannot be swept"),
        ({name: list(map(str, range(1, 30))) for name in ("seed", "rovers", "pois")}, "at most"),
    ],
)
def test_a_bad_sweep_is_refused_before_it_starts(axes, cause):
    with pytest.raises(InputError, match=cause):
        sweep(axes, {})
    assert not Path("runs").exists()


def test_text_in_a_table_stays_text():
    write_table(Path("table.csv"), "abc", [("=cmd()", "-1", math.nan)])
    assert rows("table.csv") == [{"a": "'=cmd()", "b": "-1", "c": ""}]
