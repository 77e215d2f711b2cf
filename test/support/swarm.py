"""Starts real processes for the node tests, and listens to them with real rclpy."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil

ROVERS = [sys.executable, "-m", "rover_coordination"]
NODES = [sys.executable, "-m", "rover_coordination.ros.nodes"]
PATIENCE = 90


def words(**settings):
    return [f"{name}:={value}" for name, value in settings.items()]


def rovers(*arguments, env=None, **settings):
    """Run a `rovers` command to its end."""
    command = [*ROVERS, *map(str, arguments), *words(**settings)]
    environment = os.environ | (env or {})
    return subprocess.run(command, capture_output=True, text=True, timeout=300, env=environment)


def shares_memory(process):
    """Whether its DDS uses shared memory, whose locks let one hung process block others."""
    return any("/dev/shm/fast" in each.path for each in psutil.Process(process.pid).memory_maps())


def wait_for(condition, meanwhile=lambda: time.sleep(0.05), patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        meanwhile()
    return outcome


class Running:
    def __init__(self, command, log, env, output=None):
        self._log = log
        with log.open("wb") as file:
            streams = dict.fromkeys(("stdout", "stderr"), output or file)
            self.process = subprocess.Popen(
                command, **streams, env=os.environ | env, start_new_session=True
            )

    @property
    def log(self):
        return self._log.read_text()

    def child(self, containing):
        """The descendant process whose command line has this text."""
        family = psutil.Process(self.process.pid).children(recursive=True)
        return next((each for each in family if containing in " ".join(each.cmdline())), None)

    def survivors(self):
        alive = []
        for each in psutil.process_iter():
            with contextlib.suppress(OSError, psutil.Error):
                if os.getsid(each.pid) == self.process.pid and each.status() != "zombie":
                    alive.append(each)
        return alive

    def signal(self, number=signal.SIGINT):
        """Signal the whole group, as a terminal does."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        """With the whole session, in which a shell's jobs and the brakes have groups of their own."""
        self.signal(signal.SIGKILL)
        self.process.wait()
        while survivors := self.survivors():
            with contextlib.suppress(psutil.Error):
                survivors[0].kill()

    def finish(self, status=0, patience=PATIENCE):
        assert self.process.wait(patience) == status, self.log
        assert "Traceback" not in self.log, self.log
        return self.log


class Launcher:
    def __init__(self, namespace, folder):
        self.namespace, self._folder, self._started = namespace, folder, []

    def start(self, command, env=None, output=None):
        log = self._folder / f"process_{len(self._started)}.log"
        self._started.append(Running(command, log, env or {}, output))
        return self._started[-1]

    def swarm(self, env=None, **settings):
        settings = {"namespace": self.namespace, "speed": "max", "out": "live"} | settings
        return self.start([*ROVERS, "swarm", *words(**settings)], env)

    def nodes(self, names, *arguments, **settings):
        return self.start([*NODES, names, *words(namespace=self.namespace, **settings), *arguments])

    def kill_all(self):
        for running in self._started:
            running.kill()
            print(running.log)


class Probe:
    """A node of the test's own."""

    def __init__(self, namespace):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.qos import qos_profile_sensor_data

        self.best_effort = qos_profile_sensor_data
        self._context = rclpy.Context()
        self._context.init()
        self.node = rclpy.create_node("probe", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    def collect(self, kind, topic, qos=1000):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def until(self, condition, patience=PATIENCE):
        return wait_for(condition, lambda: self._executor.spin_once(0.02), patience)

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def publisher(self, kind, topic, subscribers=1):
        publisher = self.node.create_publisher(kind, topic, 100)
        self.until(lambda: publisher.get_subscription_count() >= subscribers)
        self.spin(0.3)  # the other side matches separately
        return publisher

    def call(self, service, kind=None):
        from std_srvs.srv import Trigger

        client = self.node.create_client(kind or Trigger, service)
        self.until(client.service_is_ready)
        self.spin(0.3)

        def answer():
            future = client.call_async(client.srv_type.Request())
            self._executor.spin_until_future_complete(future, timeout_sec=3)
            return future.result()

        # A killed server looks ready until its lease ends, and what is sent to it alone is lost.
        return wait_for(answer)

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
