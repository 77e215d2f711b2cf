"""The ordered mission on the live nodes."""

import csv
from pathlib import Path

import numpy as np
import pytest
from lab import Lab
from swarm import rovers, wait_for

from rover_coordination import amfl, run
from rover_coordination.results.folder import read_result

msg = pytest.importorskip("rover_coordination.msg")
from rover_coordination.srv import Inject  # noqa: E402


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ordered")
    team = amfl.train(amfl.Mission("BAC"), seed=3)
    amfl.save_team(team, folder / "team")
    fast = [amfl.evolve_behaviour(team.mission, amfl.go_to("A", speed), 3) for speed in (2.3, 2.7)]
    amfl.save_behaviours(fast, folder / "fast")
    return folder


def episodes(folder="live"):
    return list(csv.DictReader(Path(folder, "episodes.csv").read_text().splitlines()))


def assert_replays_offline():
    """Ctrl-C cut the live run short, so the replay is compared as far as that went."""
    live = read_result("live")
    last = max(live.steps[-1], *(event.step + 1 for event in live.scenario.events))
    offline = run("live", steps=last + 15, out="offline")
    np.testing.assert_allclose(offline.G[:, : live.G.size], live.G, rtol=1e-9)
    played, again = episodes(), episodes("offline")
    assert len(played) > 10 and played[:-1] == again[: len(played) - 1]


def test_the_team_recovers_from_a_sticky_fault_by_injection(launcher, probe, trained):
    swarm = launcher.swarm(scenario="ordered", policy=trained / "team", steps=10**5)
    scores = probe.collect(msg.Evaluation, "world/evaluation")
    snapshots = probe.collect(msg.Snapshot, "world/snapshot")
    faults = probe.publisher(msg.Fault, "faults")
    probe.until(lambda: scores and scores[-1].step > 400 and scores[-1].g >= 0.9)
    faults.publish(msg.Fault(kind="sticky", poi_type="Z"))
    faults.publish(msg.Fault(kind="sticky", poi_type="a"))
    probe.until(lambda: scores[-1].g == 0)
    probe.until(lambda: snapshots and "stuck" in " ".join(snapshots[-1].conditions))
    probe.until(lambda: "1 of BAC" in snapshots[-1].status)
    assert snapshots[-1].poi_labels[1].endswith("\N{CHECK MARK}")
    client = probe.node.create_client(Inject, "inject")
    probe.until(client.service_is_ready)
    for path, success in (("nowhere", False), (trained / "fast", True)):
        reply = client.call_async(Inject.Request(pool="A", path=str(path)))
        probe.until(reply.done)
        assert reply.result().success == success
    probe.until(lambda: scores[-1].g >= 0.9)
    swarm.signal()
    assert "refusing fault" in swarm.finish()
    assert episodes()[-1]["sticky"] == "A" and len(amfl.load_team("live").pools[0].behaviours) == 6
    assert_replays_offline()
    assert rovers("replay", "live", "--frames", 5).returncode == 0


def test_live_episodes_end_as_offline_ones_do(launcher, trained):
    """A one-sided POI makes the outcomes differ from one episode to the next."""
    events = "[{step: 0, kind: one_sided, rovers: [], detail: A west}]"
    settings = dict(task="ordered", policy=trained / "team", steps=1200, seed=5, events=events)
    launcher.swarm(**settings).finish()
    team = amfl.load_team(trained / "team")
    batch, west = (
        amfl.Simulation(amfl.Deployment(team, 5)),
        team.mission.disturbance(None, "A", "west"),
    )
    live = [int(row["G"]) for row in episodes()]
    assert 2 < sum(live) < len(live) - 2 and live == [batch.episode(west).G for _ in live]
    run(out="offline", **settings)
    for name in ("scores.csv", "episodes.csv"):
        assert Path("live", name).read_text() == Path("offline", name).read_text()


def test_the_live_team_can_repair_itself(launcher, probe, trained):
    swarm = launcher.swarm(scenario="ordered", policy=trained / "team", steps=10**5, adapt=True)
    scores = probe.collect(msg.Evaluation, "world/evaluation")
    probe.publisher(msg.Fault, "faults").publish(msg.Fault(kind="sticky", poi_type="B"))
    wait_for(lambda: "new behaviours in pool" in swarm.log)
    probe.spin(0.5)
    sticky_for_a_while = scores[-1].step + 400  # enough for several failures to show in G
    probe.until(lambda: scores[-1].step > sticky_for_a_while)
    probe.until(lambda: scores[-1].g >= 0.9)
    swarm.signal()
    swarm.finish()
    assert_replays_offline()


def test_real_robots_keep_their_places_between_episodes(launcher, trained):
    lab = Lab(
        launcher,
        [(-1, -1, 0), (1, 1, 180)],
        learner="amfl",
        metres_per_unit="auto",
        seconds_per_step=0.2,
    )
    bases = [lab.base(0), lab.base(1)]
    swarm = lab.swarm(scenario="ordered", policy=trained / "team", steps=150, autostart=True)
    assert "Finished 150 steps" in swarm.finish()
    assert (
        episodes() and min(base.travelled() for base in bases) > 0.5 and min(lab.least_gaps()) > 0
    )
