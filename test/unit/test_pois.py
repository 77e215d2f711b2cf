"""POIs that come and go by events, and the account of how well each was covered."""

import csv
from pathlib import Path

import numpy as np
import pytest
from audit import assert_coverage_matches_trace
from hypothesis import given, settings
from hypothesis import strategies as st
from swarm import wait_for

from rover_coordination import Scenario, run
from rover_coordination.errors import InputError
from rover_coordination.results.audit import EventLog
from rover_coordination.results.folder import read_result
from rover_coordination.settings.poi_events import MOST_ADDED, poi_change, poi_event
from rover_coordination.tasks.observation import ObservationTask
from rover_coordination.tasks.poi_requests import addition, removal
from rover_coordination.training.runner import Batch
from rover_coordination.views.frame import frame_of

places = st.tuples(st.floats(0, 40), st.floats(0, 40), st.floats(0.5, 20))
additions = st.builds(poi_event, st.integers(0, 59), st.integers(4, 13), places)
removals = st.builds(poi_event, st.integers(0, 59), st.integers(0, 3), st.none())
changes = st.lists(additions | removals, max_size=8)
SMALL = {"rovers": 3, "pois": 4, "world_size": 40, "steps": 60, "window": 5, "poi_turnover": 0.2}


def finished(scenario):
    batch = Batch(scenario)
    batch.run(lambda: None)
    return batch


@settings(max_examples=20)
@given(changes, st.sampled_from([0.1, 1]), st.sampled_from(["unlimited", 3]))
def test_coverage_matches_a_recount_from_the_trace(events, scale, reach):
    units = {"metres_per_unit": 1 / scale, "seconds_per_step": 0.5, "observation_range": reach}
    finished(Scenario(events=events, **SMALL, **units)).save(Path(), {})
    assert_coverage_matches_trace(".")


@settings(max_examples=20)
@given(changes, st.sampled_from(["es", "planner"]))
def test_room_for_more_pois_changes_no_score(events, learner):
    scenario = Scenario(events=events, learner=learner, **SMALL)
    roomy = finished(scenario.steerable())
    np.testing.assert_array_equal(roomy.result().scores, run(scenario).scores)


def test_an_added_poi_draws_a_rover_and_neither_it_nor_a_removed_one_is_replaced():
    events = [poi_event(0, 0, None), poi_event(20, 1, (70, 70, 9))]
    result = run(rovers=1, pois=1, steps=90, poi_turnover=1, learner="planner", events=events)
    assert not result.G[0, 0] and result.G[0, -1] == pytest.approx(15 * 9 / 25)
    assert result.scenario.bound == pytest.approx(result.G[0, -1])
    assert result.trace.pois[-1, :, 2].tolist() == [0, 9]


def test_a_poi_is_neglected_once_its_gap_exceeds_the_setting():
    pois = [(37, 37, 4), (5, 5, 4)]
    run(
        rovers=1,
        pois=pois,
        faults="actuator",
        fault_step=0,
        steps=30,
        neglected_after=20,
        out="run",
    )
    before, after = (frame_of(read_result("run"), index) for index in (19, 20))
    assert before.neglected.tolist() == [False, False] and after.neglected.tolist() == [False, True]


@pytest.mark.parametrize(
    ("kind", "detail", "complaint"),
    [
        ("add_poi", "30 80 5 4", "outside the arena"),
        ("add_poi", "3 5 5 4", "from 30 to 129"),
        ("add_poi", "30 5 5", "number x y value"),
        ("add_poi", "30 nan 5 4", "POI's x"),
        ("add_poi", "30 5 5 0", "POI's value"),
        ("remove_poi", "30", "never exists"),
    ],
)
def test_a_wrong_event_is_named(kind, detail, complaint):
    with pytest.raises(InputError, match=complaint):
        Scenario(events=[{"step": 1, "kind": kind, "rovers": [], "detail": detail}])


def test_requests_get_free_numbers_until_there_are_none():
    task = ObservationTask(Scenario(events=[poi_event(9, 30, (1, 1, 1))]).steerable(), 0, False)
    waiting = [removal(task, [], 5)]
    with pytest.raises(InputError, match="no POI 5"):
        removal(task, waiting, 5)
    for number in range(31, 30 + MOST_ADDED):
        waiting.append(addition(task, waiting, 2, 3, 0))
        assert poi_change(waiting[-1]) == (number, (2, 3, 4))
    with pytest.raises(InputError, match="remove one first"):
        addition(task, waiting, 2, 3, 0)
    waiting.append(removal(task, waiting, 77))
    assert poi_change(addition(task, waiting, 2, 3, 0))[0] == 77


def test_the_log_keeps_text_as_text_and_survives_a_torn_row_and_a_refusing_disk():
    warnings, texts = [], ["=1+1", "@cmd", "-2+3", 'two\nlines, "quoted"']
    Path("events.csv").mkdir()
    log = EventLog(Path(), warnings.append)
    log.add([(0, "", "launch", "kept")])
    wait_for(lambda: warnings)
    Path("events.csv").rmdir()
    Path("events.csv").write_text("time,step,rover,event,detail\n2026-01")
    log.add((1, 2, "hold", text) for text in texts)
    log.close()
    details = [row["detail"] for row in csv.DictReader(Path("events.csv").read_text().splitlines())]
    assert details == [None, "kept", "'=1+1", "'@cmd", "'-2+3", 'two lines, "quoted"']
