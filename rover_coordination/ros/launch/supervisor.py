"""Runs a plan's processes where `ros2 launch` is not at hand, and leaves none behind."""

import signal
import subprocess
import sys
import time

from rover_coordination.errors import REFUSED
from rover_coordination.ros.launch.plan import Plan, Process
from rover_coordination.ros.launch.rviz import LINGERING

GRACE = 20.0


def supervise(plan: Plan) -> int:
    """Returns the exit status of the process that ended the run."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    running: dict[subprocess.Popen[bytes], Process] = {}

    def spawn(process: Process) -> None:
        running[subprocess.Popen(process.command, env=process.environment)] = process

    try:
        for process in plan.processes:
            spawn(process)
        while running and not signals:
            time.sleep(0.05)
            for child in [child for child in running if child.poll() is not None]:
                process, status = running.pop(child), child.returncode
                if signals:
                    break
                again, over = plan.after_exit(process, status, time.monotonic())
                if again:
                    spawn(again)
                if status not in (0, REFUSED):
                    print(f"process {process.name} died with status {status}", file=sys.stderr)
                if over and not status:
                    _leave_to_rviz(plan, running, signals)
                if over:
                    return status if status >= 0 else 128 - status
        return 0
    finally:
        _stop(list(running))


def _leave_to_rviz(
    plan: Plan, running: dict[subprocess.Popen[bytes], Process], signals: list[int]
) -> None:
    """End the swarm, and wait while RViz shows its last picture."""
    viewers = [child for child, process in running.items() if process.name == "rviz"]
    _stop([child for child in running if child not in viewers])
    plan.release()
    for viewer in viewers:
        print(LINGERING, flush=True)
        while viewer.poll() is None and not signals:
            time.sleep(0.05)


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
        child.send_signal(signal.SIGCONT)
    deadline = time.monotonic() + GRACE
    for child in children:
        try:
            child.wait(max(0.0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
