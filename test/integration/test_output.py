"""Whatever ends a command, its folder holds whole results, and the user's files."""

import itertools
import os
import random
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from swarm import ROVERS, rovers, wait_for, words

from rover_coordination import amfl, run
from rover_coordination.errors import InputError
from rover_coordination.results.folder import read_result
from rover_coordination.results.output import UNFINISHED, Output
from rover_coordination.studies.sweep import sweep_into_folder as sweep

TEAM = Path(__file__).parents[1] / "format1" / "team"
KILLS = int(os.environ.get("KILLS", 2))  # per command, with and without overwrite
FAILING = """
steps = 0
def f(rovers, *_):
    global steps
    steps += 1
    return rovers[:, 0] if steps < 40 else None
"""


def contents(folder="out"):
    """What a program that knows nothing of ours would find, but for the log of times."""
    paths = [*Path(folder).glob("[!.]*"), *Path(folder).glob("policy/*")]
    return {
        str(p.relative_to(folder)): p.read_bytes()
        for p in paths
        if p.is_file() and p.name not in ("version.txt", "events.csv")
    }


def replace_results(files):
    with Output(Path("out"), True, files, ["gone"]) as output, output.finishing() as draft:
        for name, content in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(content)


@pytest.mark.portable
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("old", [{}, {"a": b"old", "gone": b"old", "policy/c.npz": b"old"}])
def test_a_kill_before_any_change_to_the_disk_leaves_all_the_old_files_or_all_the_new(old):
    new, users = {"a": b"new", "b": b"new", "policy/c.npz": b"new"}, {"notes": b"mine"}
    outcomes = []
    for last in itertools.count():
        shutil.rmtree("out", ignore_errors=True)
        replace_results(old | users)
        if not (child := os.fork()):
            try:
                die_at_change(last)
                replace_results(new)
            finally:
                os._exit(0)
        killed = os.waitpid(child, 0)[1]
        outcomes.append([old | users, new | users].index(found := contents()))
        with Output(Path("out"), True, ()):
            assert contents() == found and not any(p.is_symlink() for p in Path("out").rglob("*"))
        if not killed:
            break
    assert outcomes == sorted(outcomes) and outcomes.count(0) > 5 < outcomes.count(1)


def die_at_change(last):
    import sys

    changes = itertools.count()
    events = {f"os.{name}" for name in ("rename", "link", "symlink", "remove", "mkdir", "rmdir")}
    sys.addaudithook(
        lambda event, _: event in events and next(changes) == last and os.kill(os.getpid(), 9)
    )


def test_results_are_replaced_on_a_file_system_without_links(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    monkeypatch.setattr(os, "symlink", refuse)
    replace_results({"a": b"old", "gone": b"old"})
    replace_results({"a": b"new"})
    assert sorted(os.listdir("out")) == ["a", "version.txt"] and contents() == {"a": b"new"}


def is_a_whole_run(folder):
    result = read_result(folder)
    traced = len(result.trace.rovers) * result.trace.stride
    assert abs(result.G.shape[1] * 15 - traced) < 15 and len(result.controllers) in (0, 4)
    return result.scenario.seed == 2


COMMANDS = {
    "run": ["run", "rovers:=4", "trials:=300"],
    "swarm": ["swarm", "rovers:=4", "steps:=900", "speed:=max"],
    "sweep": ["sweep", "--over", "rovers=4,5", "trials:=100"],
    "amfl": ["amfl", "deploy", f"team:={TEAM}", "episodes:=2000", "sticky:=A", "adapt:=true"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_killed_at_random_leaves_the_old_results_or_the_new(name, processes, request):
    command = [*ROVERS, *COMMANDS[name]]
    if name == "swarm":
        command += words(namespace=request.getfixturevalue("namespace"))

    def start(out, **settings):
        Path(out).mkdir(exist_ok=True)
        Path(out, "notes.txt").write_text("mine")
        return processes.start([*command, *words(out=out, **settings)])

    start("old", seed=1).finish()
    began = time.monotonic()
    start("new", seed=2).finish()
    seconds, moments = time.monotonic() - began, random.Random(0)
    old, new = contents("old"), contents("new")
    assert old != new
    for overwrite in [False, True] * KILLS:
        shutil.rmtree("out", ignore_errors=True)
        if overwrite:
            shutil.copytree("old", "out")
        running = start("out", seed=2, overwrite=overwrite)
        time.sleep(moments.uniform(0.3, 1.1) * seconds)
        running.signal(signal.SIGKILL)
        running.process.wait()
        wait_for(lambda running=running: not running.survivors())
        found = contents()
        assert found["notes.txt"] == b"mine"
        if overwrite:
            assert found in (old, new)
        elif name in ("run", "swarm") and len(found) > 1:
            assert is_a_whole_run("out")
        else:
            assert found == new or set(found) <= {"notes.txt", "sweep.yaml"}
    start("out", seed=2, overwrite=True).finish()
    assert contents() == new and not list(Path("out").glob("*rovers-*"))


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("summary.csv", COMMANDS["sweep"]),
        ("trials.csv", COMMANDS["sweep"]),
        ("episodes.csv", COMMANDS["amfl"]),
        (
            "own_learner.py",
            ["run", f"learner:={TEAM.parents[2]}/examples/own_learner.py:HillClimber"],
        ),
        ("final.csv", ["reproduce", "difference"]),
    ],
)
def test_a_users_file_is_not_replaced_unasked(name, command):
    Path(name).write_text("mine")
    assert f"already holds results ({name})" in rovers(*command, out=".").stderr
    assert contents(".") == {name: b"mine"}


def test_overwriting_removes_what_was_the_old_runs_alone():
    run(steps=30, out="first")
    run(steps=30, policy="first", out="out")
    Path("out/episodes.csv").write_text("mine")
    run(steps=30, out="out", overwrite=True)
    assert contents() == contents("first") | {"episodes.csv": b"mine"}


def test_a_failure_keeps_the_old_results():
    Path("mine.py").write_text(FAILING)
    run(steps=30, out="out")
    sweep({"rovers": ["3"]}, {"steps": 30, "out": "s"})
    before = contents(), contents("s")
    failing = {"evaluation": "mine.py:f", "steps": 60, "overwrite": True}
    with pytest.raises(InputError, match="finite number"):
        run(out="out", **failing)
    with pytest.raises(InputError, match="finite number"):
        sweep({"rovers": ["3"]}, failing | {"out": "s"})
    assert (contents(), contents("s")) == before
    assert read_result(f"out/{UNFINISHED}").steps.tolist() == [15, 30]


def test_a_folder_has_one_writer_until_that_is_killed(processes):
    first = processes.start([*ROVERS, "run", "trials:=50000", "threads:=1", "out:=out"])
    wait_for(Path("out/scores.csv").exists)
    with pytest.raises(InputError, match="another run is writing"):
        run(steps=30, out="out", overwrite=True)
    first.process.kill()
    first.process.wait()
    run(steps=30, out="out", overwrite=True)


def test_ctrl_c_replaces_the_old_results(processes):
    run(steps=30, out="out")
    running = processes.start([*ROVERS, "run", *words(trials=50000, out="out", overwrite=True)])
    wait_for(Path("out", UNFINISHED, "scores.csv").exists)
    running.signal()
    running.finish(130)
    assert read_result("out").scenario.trials == 50000 and not Path("out", UNFINISHED).exists()


@pytest.mark.parametrize(
    ("action", "load"),
    [
        (
            ["deploy", f"team:={TEAM}", "episodes:=1000000"],
            lambda out: np.loadtxt(f"{out}/episodes.csv", delimiter=",", skiprows=1).size,
        ),
        (["train", "order:=AB", "episodes:=100000000"], amfl.load_team),
        (["behaviour", "target:=A", f"speed:={','.join(['1'] * 500)}"], amfl.load_behaviours),
    ],
    ids=["deploy", "train", "behaviour"],
)
def test_ctrl_c_saves_what_amfl_has_done(processes, action, load):
    running = processes.start([*ROVERS, "amfl", *action, "out:=out"])
    wait_for(lambda: any(line[0] in "123456789" for line in running.log.splitlines()))
    running.signal()
    assert "Stopped early" in running.finish(130)
    assert load("out")
