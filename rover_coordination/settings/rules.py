"""Settings that follow from others, and settings that must agree."""

import itertools
import math
from typing import Any

from rover_coordination.errors import InputError
from rover_coordination.faults import KINDS
from rover_coordination.settings import episodic
from rover_coordination.settings.groups import (
    MOST_PLANNED,
    FaultSettings,
    LearningSettings,
    LiveSettings,
    RobotSettings,
)
from rover_coordination.settings.places import Arena
from rover_coordination.settings.poi_events import POI_KINDS, poi_changes, slots_for
from rover_coordination.settings.registry import PHYSICS, TASKS
from rover_coordination.settings.robots import MOST_ROBOTS, Profile, Robot
from rover_coordination.settings.values import Metres

MOST_SCORE_ROWS = 20_000_000
SPACING = 75 / math.sqrt(30)  # world units per square root of a rover, at the paper's density
GRAINS = 100  # the fewest rounding steps of a position in any length that matters
CLUSTERING = 1.9  # fitted, so that greedy placement with full knowledge stays just below the bound
WALKING_PACE = 1.0  # m/s
IDEAL_BERTH = 0.05  # metres: an ideal rover's way does not lead through a crack in a map's wall
LEEWAY = 0.02  # metres beyond its margin that a robot needs, to steer through a gap
MOST_PAIRS = 4_000_000  # of a rover and a POI, on a map
RADII_PER_ROBOT = 17  # likewise for the default arena: 4 m for five Burgers, 10 m for thirty


def pair_task_and_learner(values: dict[str, Any], given: dict[str, Any]) -> None:
    """A task that only one learner can do, and that learner, each imply the other."""
    for task, entry in TASKS.items():
        if entry.learner and (values["task"] == task or values["learner"] == entry.learner):
            if (given.get("task", task), given.get("learner", entry.learner)) != (
                task,
                entry.learner,
            ):
                raise InputError(f"task:={task} and learner:={entry.learner} only go together")
            values |= {"task": task, "learner": entry.learner}


def derive(values: dict[str, Any], given: dict[str, Any]) -> None:
    """Fill in what is automatic, and add `places`, `poi_slots` and `team`."""

    def default(**automatic: Any) -> None:
        values.update({name: value for name, value in automatic.items() if given.get(name) is None})

    if (values["fault_rate"] or values["repair_rate"]) and "faults" not in given:
        raise InputError("fault_rate and repair_rate act on the kinds in faults, which names none")
    episodic.derive(values, given)
    robots = values["robots"]
    if robots:
        default(rovers=len(robots))
    count = values["rovers"]
    if robots and len(robots) != count:
        raise InputError(f"rovers is {count}, but the fleet lists {len(robots)} robots")
    profiles = [robot.robot or values["robot"] for robot in robots] or [values["robot"]]
    if any(profiles) and not (all(profiles) and count <= MOST_ROBOTS):
        raise InputError(f"a team of robots has at most {MOST_ROBOTS:,}, and each needs a profile")
    if all(profiles):
        side = math.ceil(max(3, RADII_PER_ROBOT * max(p.radius for p in profiles) * count**0.5))
        default(arena=Arena.centred(side, side), start="grid", start_spread=0.0)
    values["safety_margin"] = float(values["safety_margin"])
    room = _derive_room(values, given, profiles) if values["map"] else None
    _derive_scale(values, given, default, room.area if room else None)
    for name, length in values.items():
        if isinstance(length, Metres):
            values[name] = length / values["metres_per_unit"]
    if all(profiles):
        reach = values["max_move"] * values["metres_per_unit"]
        default(seconds_per_step=max(_step_time(profile, reach) for profile in profiles))
    real = values["backend"] == "real"
    default(fault_step=values["steps"] // 2, autostart=not real, network=real)
    listed = values["pois"] if isinstance(values["pois"], tuple) else ()
    values["places"] = places = tuple(poi[:3] for poi in listed)
    values["own_rules"] = episodic.own_rules(listed, values["task"])
    if places:
        worths = [value for _, _, value in places]
        default(poi_turnover=0.0, poi_value_min=min(worths), poi_value_max=max(worths))
        values["pois"] = len(places)
    elif "pois" in given or values["arena"]:
        default(pois=count)
    values["poi_slots"] = slots_for(values["pois"], values["events"])
    values["team"] = _team(values, room) if robots or all(profiles) else ()


def _derive_room(values: dict[str, Any], given: dict[str, Any], profiles: list[Any]) -> Any:
    from rover_coordination.settings.rooms import room_of  # SciPy is slow to import

    berth = roomy = IDEAL_BERTH
    if all(profiles):
        radius, margin = max(each.radius for each in profiles), values["safety_margin"] + LEEWAY
        berth, roomy = radius + margin, 3 * radius + 2 * margin + LEEWAY
    starts = tuple(complex(*robot.start[:2]) for robot in values["robots"] if robot.start)
    values["room_terms"] = values["map"], berth, roomy, given.get("arena"), starts
    room = room_of(*values["room_terms"])
    values["arena"] = room.arena
    return room


def _derive_scale(
    values: dict[str, Any], given: dict[str, Any], default: Any, area: float | None
) -> None:
    arena, count, size = values["arena"], values["rovers"], given.get("world_size")
    default(seconds_per_step=1.0)
    if arena is None:
        default(metres_per_unit=1.0)
        values["world_size"] = values["world_size"] or 75 * math.sqrt(count / 30)
        return
    width, height = arena.size
    default(metres_per_unit=math.sqrt((area or width * height) / count) / SPACING)
    if isinstance(size, Metres):
        size /= values["metres_per_unit"]
    elif size:
        default(metres_per_unit=max(width, height) / size)
    values["world_size"] = max(width, height) / values["metres_per_unit"]
    if size and not math.isclose(size, values["world_size"], rel_tol=1e-6):
        raise InputError("arena, world_size and metres_per_unit disagree; give two of them")


def _step_time(profile: Profile, longest_move: float) -> float:
    """Time for half of the longest move and for a quarter turn, and never above walking pace."""
    walking = 2**0.5 * longest_move / WALKING_PACE
    seconds = max(0.5, walking, 0.53 * longest_move / profile.max_speed, 2 / profile.max_turn_rate)
    return min(20.0, math.ceil(seconds * 10) / 10)


def grid_cell(number: int, count: int, width: float, height: float) -> tuple[float, float]:
    """The centre of one of `count` equal cells, filled row by row from the lower left."""
    columns = min(count, math.ceil(math.sqrt(count * width / height)))
    row, column = divmod(number, columns)
    return (column + 0.5) * width / columns, (row + 0.5) * height / math.ceil(count / columns)


def _team(values: dict[str, Any], room: Any) -> tuple[Robot, ...]:
    count, side = values["rovers"], values["world_size"] * values["metres_per_unit"]
    arena = values["arena"] or Arena(0, 0, side, side)
    team, spread = [], room and room.spread(count)
    for number in range(count):
        robot = (
            values["robots"][number] if values["robots"] else Robot(f"rover_{number}", None, None)
        )
        x, y = grid_cell(number, count, *arena.size)
        place = spread[number] if room else complex(arena.left + x, arena.bottom + y)
        start = robot.start or (place.real, place.imag, 0.0)
        team.append(Robot(robot.namespace, robot.robot or values["robot"], start))
    return tuple(team)


def check(s: LiveSettings, faults: FaultSettings, learning: LearningSettings) -> None:
    s.task_entry.check(s)
    last = s.steps - 1
    low, high, rows = s.poi_value_min, s.poi_value_max, s.trials * s.windows
    problems = [
        (s.steps < s.window, f"steps must be at least one window ({s.window}), not {s.steps}"),
        (
            faults.fault_step > last,
            f"fault_step {faults.fault_step} is past the end; choose from 0 to {last}",
        ),
        (s.coupling > s.rovers, f"coupling ({s.coupling}) exceeds rovers ({s.rovers})"),
        (
            learning.agent_entry.central and max(s.rovers, s.pois) > MOST_PLANNED,
            f"learner:={learning.learner} takes at most {MOST_PLANNED} rovers and as many POIs",
        ),
        (low > high, f"poi_value_min ({low:g}) exceeds poi_value_max ({high:g})"),
        (rows > MOST_SCORE_ROWS, f"trials x steps / window exceeds {MOST_SCORE_ROWS:,} scores"),
        (s.world_size > 1e5, "the arena is over 100,000 world units wide; raise metres_per_unit"),
        (
            bool(s.map) and s.rovers * s.pois > MOST_PAIRS,
            f"on a map, rovers x pois must be at most {MOST_PAIRS:,}",
        ),
        (bool(s.map) and s.task_entry.episodes, f"task:={s.task} takes no map"),
        (
            s.without_world and s.task != "observation",
            f"task:={s.task} needs its world node, so without_world must be 0",
        ),
        (s.physical and s.start != "grid", "robots start on a grid, or where a fleet file says"),
        (
            s.backend in ("real", *PHYSICS) and not s.physical,
            f"backend:={s.backend} cannot drive the ideal rover; "
            "set robot to a profile, here or in the fleet file",
        ),
    ]
    for wrong, message in problems:
        if wrong:
            raise InputError(message)
    kinds = *KINDS, *s.task_entry.events, *POI_KINDS * s.task_entry.steerable
    for event in faults.events:
        if event.kind not in kinds:
            raise InputError(f"task:={s.task} has no event of the kind {event.kind}")
        if event.step > last:
            raise InputError(f"an event at step {event.step} is past the end; choose up to {last}")
        if max(event.rovers, default=0) >= s.rovers:
            raise InputError(
                f"an event names rover {max(event.rovers)}; choose up to {s.rovers - 1}"
            )
    for x, y, _ in (*s.places, *(place for _, place in poi_changes(faults.events) if place)):
        check_poi(s, x, y)
    for problem in crowding(s, [robot.start for robot in s.team]):
        raise InputError(problem)


def check_poi(s: RobotSettings, x: float, y: float) -> None:
    """Whether one may be listed or added at a place in metres."""
    if s.floor.clearance(x, y) < 0:
        raise InputError(f"the POI at ({x:.10g}, {y:.10g}) is outside the arena, {_span(s.floor)}")


def most_seen(scenario: RobotSettings) -> float:
    """About how many random POIs a team can see at once, counting distant ones in part.

    Each group of `coupling` rovers takes one POI and a disc of the arena around it. It sees the
    others that lie there, and more by choosing where they cluster.
    """
    groups, pois = scenario.rovers // scenario.coupling, scenario.pois
    if groups >= pois:
        return pois
    disc = scenario.area / groups / math.pi  # these three are squared radii
    far = min(scenario.scoring_range**2, disc)
    near = min(scenario.min_distance**2, far)
    close = (pois / groups - 1) * near / disc
    luck = CLUSTERING * math.sqrt(close * math.log(pois / groups))
    return min(pois, groups * (1 + close * (1 + math.log(far / near)) + luck))


def check_resolution(scenario: RobotSettings) -> None:
    """Positions are float32, counted from the arena's corner. Stored runs open without this."""
    grain = 2.0 ** (math.frexp(scenario.world_size)[1] - 24)
    least = dict.fromkeys(("max_move", "min_distance", "sensor_range", "observation_range"), grain)
    if scenario.physical:
        least["safety_margin"] = grain * scenario.metres_per_unit
    for name, smallest in least.items():
        if getattr(scenario, name) < GRAINS * smallest:
            raise InputError(
                f"{name} {getattr(scenario, name):g} is too small to resolve in a world this large, "
                f"where positions are rounded to {smallest:.2g}; make it more than "
                f"{GRAINS} times that, or the world smaller"
            )


def crowding(scenario: RobotSettings, poses: list[Any]) -> list[str]:
    """What is wrong with the team standing at these poses, of which some may be None."""
    placed = [
        (robot.namespace, robot.robot.radius if robot.robot else 0.0, pose[:2])
        for robot, pose in zip(scenario.team, poses, strict=True)
        if pose
    ]
    problems = [
        f"{name} does not start wholly inside the arena, {_span(scenario.floor)}"
        for name, radius, place in placed
        if scenario.floor.clearance(*place) < radius
    ]
    for name, radius, (x, y) in placed if scenario.map else ():
        if scenario.room.clearance(x, y) < radius:
            problems.append(f"{name} starts in a wall of the map, at ({x:.10g}, {y:.10g})")
        elif not scenario.room.reaches(x, y):
            problems.append(
                f"{name} starts at ({x:.10g}, {y:.10g}), which is cut off from the rest of the floor"
            )
    for (one, a, here), (other, b, there) in itertools.combinations(placed, 2):
        if math.dist(here, there) < a + b:
            problems.append(
                f"overlapping starts: {one} and {other} are {math.dist(here, there):.2f} m apart, "
                f"and need {a + b:.2f}"
            )
    return problems


def _span(arena: Arena) -> str:
    return "x from {0:.10g} to {2:.10g} and y from {1:.10g} to {3:.10g}".format(*arena)
