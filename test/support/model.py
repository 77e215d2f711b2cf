"""A floor of model bases, with real guards and a real roster, on a clock of its own.

The bases, their sensors and the network share no code with the package. They can be told to lie,
to fall silent and to be late, and `tick` asserts the guard's promises against the truth.
"""

import cmath
import itertools
import math
import random
from collections import deque

from rover_coordination import Scenario
from rover_coordination.safety.guard import Guard, Memory
from rover_coordination.safety.messages import RobotState
from rover_coordination.safety.peers import Peers
from rover_coordination.safety.pose import Pose
from rover_coordination.safety.roster import Roster

TICK = 0.05
SKEW, UPTIME = 1.7e9, 4321.0  # of a base's clock and of a guard's, against the world's


class Link:
    """Delivers in order, late or never."""

    def __init__(self, dice):
        self.delay = self.loss = self.jitter = 0.0
        self._dice, self._queue = dice, deque()

    def send(self, now, message):
        if not self.loss or self._dice.random() >= self.loss:
            late = self.delay + (self.jitter and self.jitter * self._dice.random() ** 3)
            self._queue.append((now + late, message))

    def receive(self, now):
        while self._queue and self._queue[0][0] <= now + 1e-9:
            yield self._queue.popleft()[1]


class Sensor(Link):
    """`lie` is None, silent, nan, frozen, late or restamped, which is late with new stamps."""

    lie, last, skew = None, None, SKEW

    def tell(self, lie):
        self.lie, self.delay = lie, 2.0 if lie in ("late", "restamped") else 0.0

    def sense(self, now, truth):
        self.last = self.last if self.lie == "frozen" and self.last is not None else truth
        if self.lie != "silent":
            stamp = now + self.skew + self.delay * (self.lie == "restamped")
            self.send(now, (stamp, Pose(math.nan, 0, 0) if self.lie == "nan" else self.last))


class Robot:
    def __init__(self, floor, number):
        self.floor, self.number, self.profile = floor, number, floor.scenario.profile(number)
        self.wheels, self.up, self.down = (Link(floor.dice) for _ in range(3))
        self.pose, self.odometry, self.laser, self.amcl = (Sensor(floor.dice) for _ in range(4))
        self.from_peers = [Link(floor.dice) for _ in range(floor.scenario.rovers)]
        self.state, self.heard_at = RobotState(), {"world": -math.inf}  # by the sender
        self.source = self.pose if floor.scenario.localization == "pose" else self.odometry
        self.wheels.delay, self.stuck, self.rover_alive, self.offset = TICK, False, True, 0j
        self.carry_to_mark()
        self.reboot()
        self.speed, self.turn_rate, self.wanted = 0j, 0.0, (0j, 0.0)
        self.command, self.commanded_at, self.travelled = (0j, 0.0), 0.0, 0.0
        self.wish, self.slip, self._fixed = 0j, (1.0, 1.0), None
        self.asked, self.active_at = False, -math.inf
        self.start_guard(Memory())

    def carry_to_mark(self):
        x, y, degrees = self.floor.scenario.team[self.number].start
        self.place, self.heading = complex(x, y), math.radians(degrees)

    def reboot(self):
        self.odometer, self.gyro = 0j, 0.0

    def start_guard(self, memory=None, respawned=False):
        floor = self.floor
        memory = memory or self.guard.memory
        self.guard = Guard(floor.scenario, self.number, memory, floor.now + UPTIME, respawned)
        self.peers = Peers(floor.scenario, self.number) if floor.scenario.without_world else None
        self.suspended_until = 0.0

    @property
    def condition(self):
        return self.guard.state(self.floor.now + UPTIME).condition

    def put_back(self, at_start=False):
        refusal = self.guard.put_back(self.floor.now + UPTIME, at_start)
        if not refusal:
            self.asked, self.active_at = True, self.floor.now
        return refusal

    def roll(self, now):
        self.wanted = [self.wanted, *self.wheels.receive(now)][-1]
        timeout = (
            0.35 if self.profile.command_timeout == math.inf else 0.5
        )  # the first is the brake's
        speed, turn = (0j, 0.0) if self.stuck or now - self.commanded_at > timeout else self.wanted
        self.speed += towards(speed - self.speed, self.profile.acceleration * TICK)
        self.turn_rate += towards(turn - self.turn_rate, self.profile.turn_acceleration * TICK)
        self.shift(self.speed * TICK * self.slip[0], self.turn_rate * TICK * self.slip[1])

    def shift(self, step, turn):
        self.place += step * cmath.rect(1, self.heading + turn / 2)
        step, wheel_turn = step / self.floor.odometry_error(self.slip[0]), turn
        self.odometer += step * cmath.rect(1, self.gyro + turn / 2)
        self.heading, self.gyro = self.heading + turn, self.gyro + wheel_turn
        self.travelled += abs(step)

    def sense(self, now, ticks):
        floor, localization = self.floor, self.floor.scenario.localization
        self.odometry.sense(now, Pose(self.odometer.real, self.odometer.imag, self.gyro))
        seen = self.place + self.offset + floor.noise() + 1j * floor.noise()
        if localization == "pose":
            self.pose.sense(now, Pose(seen.real, seen.imag, self.heading + 3 * floor.noise()))
        if ticks % 4:
            return
        ways = [((at - self.place) * cmath.rect(1, -self.heading), r) for at, r in floor.pillars]
        self.laser.sense(now, [way * (1 - radius / abs(way)) for way, radius in ways])
        if localization == "amcl":
            place, gyro = self._fixed or (math.inf, 0)
            asked = self.guard.localizer.amcl.wants_fix and floor.amcl_answers and ticks % 8 == 0
            if abs(self.odometer - place) > 0.25 or abs(self.gyro - gyro) > 0.2 or asked:
                self._fixed = self.odometer, self.gyro
                self.amcl.sense(now, Pose(seen.real, seen.imag, self.heading))

    def think(self, now):
        guard, clock = self.guard, now + UPTIME
        for stamp, reading in self.source.receive(now):
            guard.take_reading(clock, stamp, reading)
        for stamp, reading in self.odometry.receive(now):
            guard.localizer.take_odometry(clock, stamp, reading)
        for stamp, fix in self.amcl.receive(now):
            guard.localizer.take_fix(clock, stamp, fix)
        for stamp, points in self.laser.receive(now):
            guard.take_scan(clock, stamp, points)
        for traffic in self.down.receive(now):
            (self.peers or guard).take_traffic(clock, traffic)
            self.heard_at["world"] = now
        if self.peers:
            self._listen_to_peers(now)
        if self.rover_alive:
            own_step = self.state.carrying_on and now // self.floor.scenario.seconds_per_step
            guard.take_move(clock, (self.floor.step, own_step), self.wish)
        self.command, self.commanded_at = guard.command(clock), now
        self.wheels.send(now, self.command)
        self.state = guard.state(clock)
        if self.peers:
            self.state = self.peers.report(clock, self.state)
            for robot in self.floor.robots:
                robot.from_peers[self.number].send(now, self.state)
        self.up.send(now, self.state)

    def _listen_to_peers(self, now):
        for number, link in enumerate(self.from_peers):
            for state in link.receive(now):
                self.peers.take_state(now + UPTIME, number, state)
                self.heard_at[number] = now
        if traffic := self.peers.traffic(now + UPTIME):
            self.guard.take_traffic(now + UPTIME, traffic)


def towards(change, most):
    return change if abs(change) <= most else change * most / abs(change)


class Floor:
    def __init__(self, seed=0, pillars=(), noise=0.0, **settings):
        settings = {"robot": "turtlebot3_burger", "robots": [{"start": [0, 0]}]} | settings
        self.scenario = settings.get("like") or Scenario(**settings)
        self.dice, self.pillars, self._noise = random.Random(seed), pillars, noise
        self.now, self.ticks, self.step, self.run = 0.0, 0, 0, "first"
        self.running = self.estopped = False
        self.amcl_answers = True
        self.robots = [Robot(self, number) for number in range(self.scenario.rovers)]
        self.roster = None
        self.start_world()

    def noise(self):
        return self._noise and self.dice.gauss(0, self._noise)

    def odometry_error(self, slip):
        """Wheels do not know that they slip. Odometry that is the only pose is kept true."""
        return 1.0 if self.scenario.localization == "odom" else slip

    def start_world(self, respawned=False):
        """From its checkpoint, if it had run."""
        earlier, team = self.roster, self.scenario.team
        poses = [Pose(*robot.start[:2], math.radians(robot.start[2])) for robot in team]
        names = [robot.namespace for robot in team]
        self.roster = Roster(
            names, poses, self.scenario.seconds_per_step, self.scenario.without_world
        )
        for new, old in zip(self.roster.robots, earlier.robots if earlier else (), strict=False):
            new.pose, new.under_way = old.pose, old.under_way
        self.world_suspended_until = self.now + 2.0 * bool(earlier)
        if not respawned:
            self.pause()

    def start(self):
        if self.estopped or (self.roster.unsafe_to_start(self.now) and not self.running):
            return False
        self.running = True
        self.roster.start(self.now)
        for robot in self.robots:
            robot.asked, robot.active_at = True, self.now
        return True

    def pause(self):
        self.running = False

    def estop(self):
        self.running, self.estopped = False, True
        for robot in self.robots:
            robot.guard.estop()
            robot.asked = False

    def release_estop(self):
        self.estopped = False
        self.roster.release_estop()

    def split(self, *groups):
        """Only those in one group hear each other. A group lists robots' numbers, and "world"."""

        def loss(one, other):
            return float(not any({one, other} <= set(group) for group in groups))

        for robot in self.robots:
            robot.up.loss = robot.down.loss = loss(robot.number, "world")
            for number, link in enumerate(robot.from_peers):
                link.loss = loss(robot.number, number)

    def wait(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.tick()

    def tick(self):
        self.ticks += 1
        now = self.now = self.ticks * TICK
        for robot in self.robots:
            robot.roll(now)
            robot.sense(now, self.ticks)
            if now >= robot.suspended_until:
                robot.think(now)
                self._check_asked(robot)
        if now >= self.world_suspended_until:
            self._run_world(now)
        self._check_gaps()
        self._check_in_touch()

    def _run_world(self, now):
        for robot in self.robots:
            for state in robot.up.receive(now):
                if self.roster.take_state(now, robot.number, state):
                    self.running, self.estopped = False, True
        if not self.running:
            self.roster.stop()
            for robot in self.robots:  # from when its guard can have heard of it
                robot.asked &= self.now - robot.active_at < 0.5
        traffic = self.roster.traffic(now, self.run, self.running, self.estopped)
        for robot in self.robots:
            robot.down.send(now, traffic)
        self.step += self.roster.step_is_due(now, self.running)

    def _check_asked(self, robot):
        if any(robot.command):
            stood = self.now - robot.active_at
            assert robot.asked, "it moves, and nobody has asked"
            assert stood <= self.scenario.rejoin_within + 2 * TICK, f"it stood for {stood:.2f} s"
            alone = self.now - robot.heard_at["world"]
            assert alone <= self.scenario.without_world + 0.5, (
                f"it has been alone for {alone:.2f} s"
            )
        if robot.state.driving:
            robot.active_at = self.now

    def _check_in_touch(self):
        """Two robots that move have both just heard from the world, or from one and the same robot."""
        moving = [
            each for each in self.robots if any(each.command) and each.commanded_at == self.now
        ]
        heard = [
            {each.number} | {sender for sender, at in each.heard_at.items() if self.now - at < 0.5}
            for each in moving
        ]
        for one, other in itertools.combinations(heard, 2):
            assert one & other, f"two robots move that hear only {one} and {other}"

    def gap(self, robot):
        """To the fence, the pillars and the other robots."""
        others = [(each.place, each.profile.radius) for each in self.robots if each is not robot]
        gaps = [abs(robot.place - at) - radius for at, radius in (*self.pillars, *others)]
        fence = self.scenario.floor.clearance(robot.place.real, robot.place.imag)
        return min([fence, *gaps]) - robot.profile.radius

    def _check_gaps(self):
        for robot in self.robots:
            assert self.gap(robot) > 0, f"rover_{robot.number} is {-self.gap(robot):.3f} m too far"


def drive_honestly(profile, localization, seconds, seed):
    """With noise, jitter and wheel slip, but no fault. Returns each hold, and the metres driven."""
    robot = {"based_on": profile, "scan": "scan", "odom_drift": 0}
    floor = Floor(
        seed,
        [(1.5 + 0.5j, 0.1)],
        0.003,
        robot=robot,
        arena=5,
        metres_per_unit=0.2,
        localization=localization,
    )
    (robot,), dice, holds = floor.robots, floor.dice, []
    for link in (robot.pose, robot.odometry, robot.laser, robot.amcl, robot.wheels):
        link.jitter = 0.12
    robot.up.jitter = robot.down.jitter = 0.08
    floor.wait(1)
    assert floor.start()
    floor.wait(0.5)
    while floor.now < seconds:
        robot.wish = cmath.rect(dice.choice((0, 0.02, 0.2, 0.8, 0.8)), dice.uniform(0, math.tau))
        robot.slip = dice.uniform(0.9, 1.0), dice.uniform(0.6, 1.05)
        for _ in range(dice.randint(5, 80)):
            driving = robot.state.driving
            floor.tick()
            if driving and not robot.state.driving:
                holds.append(robot.state.condition)
    return holds, robot.travelled
