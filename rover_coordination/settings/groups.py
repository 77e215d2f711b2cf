"""Every setting, declared once, in groups. Code names the group that it reads, and no more."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from rover_coordination.faults import INJECTABLE, Event
from rover_coordination.settings import robots as fleets
from rover_coordination.settings.episodic import FALLOFFS, SCORINGS, SUGGESTIONS
from rover_coordination.settings.events import EVENTS
from rover_coordination.settings.maps import MAP, Map
from rover_coordination.settings.obstacles import OBSTACLES, Obstacle
from rover_coordination.settings.places import ARENA, POIS, VALUE, Arena, Place
from rover_coordination.settings.plugins import Plugin, or_plugin
from rover_coordination.settings.registry import AGENTS, BACKENDS, TASKS, Entry, TaskEntry
from rover_coordination.settings.robots import Profile, Robot
from rover_coordination.settings.values import (
    NAMESPACE,
    PATH,
    SWITCH,
    Kind,
    choice,
    number,
    or_auto,
    or_metres,
    several,
    whole,
)

if TYPE_CHECKING:
    from rover_coordination.settings.rooms import Room

GROUPS = ("World", "Robots", "Learning", "Faults", "Live swarm", "Output")
WORLD, ROBOTS, LEARNING, FAULTS, LIVE, OUTPUT = GROUPS
STORED = (WORLD, ROBOTS, LEARNING, FAULTS)  # the groups that scores depend on
MOST_PLANNED = 300  # the time of a plan grows with the cube of this
FIGURES = choice("png", "svg", "pdf")
LENGTH, RANGE = or_metres(number(1e-3, 1e5)), or_metres(number(1e-3, 1e6, unlimited=math.inf))


def setting(group: str, default: str, kind: Kind, about: str, shared: bool = True) -> Any:
    """Nodes must agree on every stored setting, unless only the world reads it: it is not `shared`."""
    return field(metadata=dict(group=group, default=default, kind=kind, about=about, shared=shared))


# fmt: off
@dataclass(frozen=True, init=False, eq=False)
class WorldSettings:
    task: str | Plugin = setting(WORLD, "observation", or_plugin(choice(*TASKS)),
        "Observe POIs as in the 2006 paper, in episodes of one window, or in a hidden order as in A-MFL's.")
    rovers: int = setting(WORLD, "30", whole(1, 100_000), "Team size.")
    pois: int = setting(WORLD, "30", POIS,
        "Points of interest; auto, the default in an arena, is one per rover. Listed ones stay put.")
    world_size: float = setting(WORLD, "75", or_auto(LENGTH),
        "Side of the square world in world units; auto keeps the paper's density of rovers.")
    steps: int = setting(WORLD, "3000", whole(2, 10**8), "Length of a trial.", shared=False)
    window: int = setting(WORLD, "15", whole(2, 10**6),
        "Steps per score, POI turnover, gossip batch and generation of the paper's learner.")
    generations: int | None = setting(WORLD, "auto", or_auto(whole(1, 10**7)),
        "Sets steps to so many windows, each of which is a generation of ccea or paper.", shared=False)
    seed: int = setting(WORLD, "0", whole(0, 10**18), "Fixes every random choice.")
    trials: int = setting(WORLD, "1", whole(1, 10**6),
        "Offline trials. A live run is trial 0.", shared=False)
    start: str = setting(WORLD, "centre", choice("centre", "scattered", "grid", center="centre"),
        "Where rovers start.")
    start_spread: float = setting(WORLD, "0", number(0, 1e5),
        "episodic: the side of the square around its start in which a rover begins.")
    redraw: tuple[str, ...] = setting(WORLD, "none", several("thing to redraw", ("rovers", "pois")),
        "episodic: what starts from new random places in each episode.")
    scoring: str = setting(WORLD, "best", choice(*SCORINGS),
        "episodic: a POI scores the sum of its steps, its best, its final, or its first sighting.")
    falloff: str = setting(WORLD, "square", choice(*FALLOFFS),
        "episodic: a POI's value is divided by its observers' mean squared distance, their mean "
        "distance, the closest one's squared distance, or nothing.")
    max_move: float = setting(WORLD, "3", LENGTH, "d_max: the longest move along each axis per step.")
    min_distance: float = setting(WORLD, "5", LENGTH,
        "delta_min: an observation from closer is worth no more.")
    sensor_range: float = setting(WORLD, "unlimited", RANGE,
        "Nothing farther away is sensed or scored.")
    observation_range: float = setting(WORLD, "unlimited", RANGE, "No POI farther away is scored.")
    coupling: int = setting(WORLD, "1", whole(1, 20), "Rovers that must observe a POI at once.")
    poi_value_min: float = setting(WORLD, "3", VALUE, "Least value of a new POI.")
    poi_value_max: float = setting(WORLD, "5", VALUE, "Greatest value of a new POI.")
    poi_turnover: float = setting(WORLD, "0.025", number(0, 1),
        "Chance that a POI is replaced after each window.", shared=False)
    neglected_after: float = setting(WORLD, "60", number(0, 1e9, never=math.inf),
        "Seconds without a rover within min_distance, after which a POI is reported.", shared=False)
    if TYPE_CHECKING:
        poi_slots: int = 0  # `pois`, and the numbers that added POIs can have
        places: tuple[Place, ...] = ()  # where POIs start, if `pois` lists them,
        own_rules: tuple[tuple[float, float], ...] = ()  # and their coupling and radius, or 0

    @property
    def task_entry(self) -> TaskEntry:
        return TASKS[self.task] if isinstance(self.task, str) else TaskEntry()

    @property
    def windows(self) -> int:
        """The windows of a trial, of which the last may be short."""
        return -(-self.steps // self.window)

    def windows_by(self, step: int) -> int:
        """How many windows have been scored after so many steps."""
        return self.windows if step == self.steps else step // self.window

    def reports_at(self, step: int) -> bool:
        """Whether live rovers report to the world at this step."""
        return self.task_entry.episodes or step % self.window == 0 or step == self.steps

    @property
    def scoring_range(self) -> float:
        return min(self.sensor_range, self.observation_range)

    @property
    def close_range(self) -> float:
        """How close a rover has to come to get all that a POI is worth."""
        return min(self.min_distance, self.scoring_range)

    @property
    def mean_poi_value(self) -> float:
        if self.places and not self.poi_turnover:
            return sum(value for _, _, value in self.places) / self.pois
        return (self.poi_value_min + self.poi_value_max) / 2


@dataclass(frozen=True, init=False, eq=False)
class RobotSettings(WorldSettings):
    robot: Profile | None = setting(ROBOTS, "ideal", fleets.PROFILE, "The team's profile.")
    robots: tuple[Robot, ...] = setting(ROBOTS, "", fleets.ROBOTS,
        "Each robot's namespace, profile and start pose; all three are optional.")
    map: Map | None = setting(ROBOTS, "", MAP, "Walls, which block both movement and sight.")
    arena: Arena | None = setting(ROBOTS, "auto", ARENA,
        "The floor in metres; auto is the map's, or for robots a square that suits their size and number.")
    metres_per_unit: float = setting(ROBOTS, "auto", or_auto(number(1e-6, 1e5)),
        "auto is 1, or in an arena what keeps the paper's density of rovers.")
    seconds_per_step: float = setting(ROBOTS, "auto", or_auto(number(0.1, 20)),
        "auto is 1, or for robots what the slowest needs.")
    safety_margin: float = setting(ROBOTS, "0.08", or_metres(number(0.02, 10)),
        "Metres kept free around a robot. It must cover the error of the poses.")
    latency: float = setting(ROBOTS, "0.3", number(0.2, 5),
        "Seconds from a pose being true to the wheels obeying a command based on it.")
    if TYPE_CHECKING:
        team: tuple[Robot, ...] = ()  # each robot's profile and start, if there are robots
        room_terms: tuple[Any, ...] = ()  # the arguments of `room_of`, if there is a map

    @property
    def room(self) -> "Room":
        """Only with a map."""
        from rover_coordination.settings.rooms import room_of  # SciPy is slow to import

        return room_of(*self.room_terms)

    @property
    def area(self) -> float:
        """Of the free floor, in square world units."""
        return self.room.area / self.metres_per_unit**2 if self.map else math.prod(self.size)

    @property
    def floor(self) -> Arena:
        """The arena in the map frame. Without an `arena`, its lower left corner is the origin."""
        side = self.world_size * self.metres_per_unit
        return self.arena or Arena(0.0, 0.0, side, side)

    @property
    def size(self) -> tuple[float, float]:
        """The arena's width and height in world units."""
        if self.arena is None:
            return self.world_size, self.world_size
        width, height = self.arena.size
        return width / self.metres_per_unit, height / self.metres_per_unit

    def to_units(self, x: Any, y: Any) -> tuple[Any, Any]:
        """From metres in the map frame."""
        left, bottom = self.arena[:2] if self.arena else (0.0, 0.0)
        return (x - left) / self.metres_per_unit, (y - bottom) / self.metres_per_unit

    def to_metres(self, x: Any, y: Any) -> tuple[Any, Any]:
        floor, scale = self.floor, self.metres_per_unit
        return floor.left + x * scale, floor.bottom + y * scale

    @property
    def poi_rules(self) -> list[tuple[int, float]]:
        """Each POI's coupling, and the range in world units from which it is observed."""
        rules = []
        for coupling, metres in self.own_rules or [(0, 0.0)] * self.pois:
            reach = metres / self.metres_per_unit or self.observation_range
            rules.append((int(coupling or self.coupling), min(reach, self.sensor_range)))
        return rules

    @property
    def physical(self) -> bool:
        return bool(self.team and self.team[0].robot)

    def profile(self, number: int) -> Profile:
        """Of a physical team's robot."""
        return cast(Profile, self.team[number].robot)


@dataclass(frozen=True, init=False, eq=False)
class LearningSettings(WorldSettings):
    learner: str | Plugin = setting(LEARNING, "es", or_plugin(choice(*AGENTS)),
        "Our evolution strategy, the 2006 algorithm, coevolution, a baseline, or A-MFL (see task). "
        f"planner is central, is told who has failed, and takes up to {MOST_PLANNED} rovers and POIs. "
        "A policy brings its own, unless that is a user's file.")
    sensors: str | None = setting(LEARNING, "auto", or_auto(choice("paper", "difference")),
        "auto is a policy's own; else difference for es and rule with coupling 1, and otherwise paper.")
    evaluation: str | Plugin = setting(LEARNING, "D",
        or_plugin(choice("D", "G", "random", "local", "D++", "CFL", dpp="D++")),
        "What rovers learn from.", shared=False)
    suggestions: tuple[tuple[int, ...], ...] = setting(LEARNING, "auto", SUGGESTIONS,
        "CFL: the POIs, from 0, at which each rover gets counterfactual partners; auto deals the "
        "rovers out to the most valuable.", shared=False)
    learning: bool = setting(LEARNING, "true", SWITCH, "false freezes the controllers and drive models.")
    policy: Path | None = setting(LEARNING, "", PATH, "A run folder whose controllers to start from.")
    gossip: bool = setting(LEARNING, "true", SWITCH, "es: neighbours share weights.")
    gossip_range: float = setting(LEARNING, "15", LENGTH, "How far gossip carries.")
    symmetry: bool = setting(LEARNING, "true", SWITCH, "es: the quadrants share their weights.")
    adapt: bool = setting(LEARNING, "false", SWITCH,
        "amfl: the team repairs itself when G falls.", shared=False)
    population: int = setting(LEARNING, "10", whole(1, 100), "paper, ccea: controllers per rover.")
    hidden_units: int = setting(LEARNING, "12", whole(1, 256), "ccea: the size of a network.")
    mutation_rate: float = setting(LEARNING, "0.1", number(0, 1), "ccea: chance that a weight mutates.")
    epsilon: float = setting(LEARNING, "0.1", number(0, 1), "paper: chance of a random parent.")
    mutation_scale: float = setting(LEARNING, "0.3", number(0, 100),
        "paper, ccea: Cauchy scale of mutations.")
    initial_scale: float = setting(LEARNING, "0.5", number(0, 100), "paper: Cauchy scale of first weights.")

    @property
    def agent_entry(self) -> Entry:
        return AGENTS[self.learner] if isinstance(self.learner, str) else Entry("")

    @property
    def sensor_kind(self) -> str:
        """The difference sensors take one rover to be enough for a POI."""
        coupled = self.coupling > 1 or any(coupling > 1 for coupling, _ in self.own_rules)
        usual = "paper" if coupled else self.agent_entry.sensors
        return "orders" if self.agent_entry.central else self.sensors or usual

    @property
    def evolves(self) -> bool:
        """Whether populations are tried out between episodes, which only the offline engine does."""
        return self.learner == "ccea" and self.learning

    @property
    def gossips(self) -> bool:
        return self.gossip and self.learning and self.agent_entry.gossips


@dataclass(frozen=True, init=False, eq=False)
class FaultSettings(WorldSettings):
    faults: tuple[str, ...] = setting(FAULTS, "none", several("fault", INJECTABLE),
        "Faults that strike at fault_step, all on the same rovers.", shared=False)
    fault_step: int = setting(FAULTS, "auto", or_auto(whole(0, 10**8)),
        "auto is half of steps.", shared=False)
    fault_fraction: float = setting(FAULTS, "0.6", number(0, 1),
        "Share of the team that is struck.", shared=False)
    fault_severity: float = setting(FAULTS, "1", number(0, 1),
        "How bad every fault is; for communication and dead, the share of steps at which it acts.")
    fault_ramp: int = setting(FAULTS, "0", whole(0, 10**8), "Steps in which a fault grows to that.")
    fault_rate: float = setting(FAULTS, "0", number(0, 1),
        "After fault_step, the chance per step that the kinds in faults strike a sound rover.",
        shared=False)
    repair_rate: float = setting(FAULTS, "0", number(0, 1),
        "The chance per step that a rover is mended of the kinds in faults.", shared=False)
    events: tuple[Event, ...] = setting(FAULTS, "", EVENTS,
        "Further faults, and changes of POIs, by step. A live run records its own here.", shared=False)
    communication_range: float = setting(FAULTS, "4", LENGTH,
        "Under the communication fault, evaluation and need count only rovers this close.")
    controller_noise: float = setting(FAULTS, "2", number(0, 100),
        "The controller fault adds a uniform number up to this to each output.")


@dataclass(frozen=True, init=False, eq=False)
class LiveSettings(RobotSettings):
    backend: str | Plugin = setting(LIVE, "sim", or_plugin(choice(*BACKENDS)),
        "The kinematic simulator, real robots, or robots in a physics simulator.")
    localization: str = setting(LIVE, "odom", choice("odom", "pose", "amcl", "tf"),
        "real: odometry plus start pose, a PoseStamped in the map frame on pose, amcl_pose, or TF.")
    guard: str | None = setting(LIVE, "auto", or_auto(choice("onboard", "here")),
        "real: where a base's guard runs; auto is onboard for a base with no timeout, else here.")
    rejoin_within: float = setting(LIVE, "10", number(0, 3600),
        "real: seconds for which a robot may be held and still rejoin without a person's word.")
    without_world: float = setting(LIVE, "0", number(0, 3600),
        "real: seconds for which a majority of the robots carries on if the world node is lost.")
    use_sim_time: bool = setting(LIVE, "false", SWITCH,
        "real: follow /clock, for bases in a simulator. Never set it for hardware.")
    obstacles: tuple[Obstacle, ...] = setting(LIVE, "", OBSTACLES,
        "mujoco, gazebo: boxes and cylinders that no map shows, in metres and degrees.")
    gui: bool | None = setting(LIVE, "auto", or_auto(SWITCH),
        "gazebo: open its window; auto does where there is a display.")
    speed: float = setting(LIVE, "30", number(1e-3, 1e6, max=math.inf),
        "In simulation: the greatest multiple of real time.")
    autostart: bool = setting(LIVE, "auto", or_auto(SWITCH),
        "false waits for the start service; auto is true in simulation only.")
    rviz: bool | None = setting(LIVE, "auto", or_auto(SWITCH),
        "Open RViz; auto does where RViz and a display exist.")
    processes: int = setting(LIVE, "1", whole(1, 100), "How many processes the rover nodes share.")
    namespace: str = setting(LIVE, "", NAMESPACE, "Moves every node and topic of the swarm.")
    network: bool = setting(LIVE, "auto", or_auto(SWITCH),
        "Reach other computers, as the shell's ROS variables say; auto is true for real only.")
    start_timeout: float = setting(LIVE, "120", number(1, 3600),
        "Seconds that the first step waits for every rover.")
    rover_timeout: float = setting(LIVE, "20", number(0.1, 3600),
        "Seconds that a step waits for a silent rover whose process still exists.")


@dataclass(frozen=True, init=False, eq=False)
class OutputSettings:
    out: Path | None = setting(OUTPUT, "", PATH, "The run folder; by default a new one under runs/.")
    overwrite: bool = setting(OUTPUT, "false", SWITCH, "Replace results that are already in out.")
    figures: str = setting(OUTPUT, "png", FIGURES,
        "A format in which a sweep or a reproduction saves its figures, beside PNG.")
    threads: int | None = setting(OUTPUT, "auto", or_auto(whole(1, 1024)),
        "Offline threads; auto is one per core.")
