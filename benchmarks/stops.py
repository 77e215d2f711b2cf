"""python benchmarks/stops.py [REPEATS]: how soon a base without a timeout gets a zero command."""

import signal
import sys
import time

from harness import lab, scratch, swarm
from std_msgs.msg import Bool

REPEATS = int(sys.argv[1]) if sys.argv[1:] else 5

with scratch() as launcher:
    # Long moves in a large arena, so that the base is never still of its own accord.
    floor = lab.Lab(launcher, [(0, 0, 0)], arena=[400, 400], metres_per_unit=1, steps=10**5)
    base, probe = floor.base(0, pillar=[90, 90, 0.1]), swarm.Probe(launcher.namespace)
    world, robot = floor.start("world", autostart=True), floor.start("rover", number=0)
    estop = probe.publisher(Bool, "estop", subscribers=2)

    def restart():
        global robot
        swarm.wait_for(lambda: not robot.survivors())
        robot = floor.start("rover", number=0)

    def release():
        probe.call("release_estop"), probe.call("start")

    def rover(action):
        return lambda: action(robot.child("nodes rover_0"))

    def guard(action):
        return lambda: action(robot.child("nodes guard_0"))

    referee = world.child("nodes world")
    conditions = {
        "estop": (lambda: estop.publish(Bool(data=True)), release),
        "stale pose": (lambda: base.set(pose="silent"), lambda: base.set(pose="good")),
        "non-finite pose": (lambda: base.set(pose="nan"), lambda: base.set(pose="good")),
        "silent laser": (lambda: base.set(scanning=False), lambda: base.set(scanning=True)),
        "lost contact": (referee.suspend, referee.resume),
        "rover node hangs": (rover(lambda p: p.suspend()), rover(lambda p: p.resume())),
        "rover node crashes": (rover(lambda p: p.send_signal(signal.SIGSEGV)), lambda: None),
        "kill -9 of the rover node": (rover(lambda p: p.kill()), lambda: None),
        "kill -9 of the launcher": (lambda: robot.process.kill(), restart),
        "Ctrl-C": (lambda: robot.signal(signal.SIGINT), restart),
        "guard hangs": (guard(lambda p: p.suspend()), guard(lambda p: p.resume())),
        "kill -9 of the guard": (guard(lambda p: p.kill()), lambda: None),
    }
    for name, (fail, mend) in conditions.items():
        delays = []
        for _ in range(REPEATS):
            base.wait_until_driving()
            start = time.time()
            fail()
            delays.append(base.stop_delay(start, holding=0.3))
            mend()
        print(f"{name}: at most {max(delays):.3f} s", flush=True)
    probe.close()
