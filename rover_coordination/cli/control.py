"""`rovers control`: its arguments. ROS is imported only when an action runs."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import Any

from rover_coordination.errors import InputError
from rover_coordination.faults import INJECTABLE
from rover_coordination.ros.process.installation import require_ros
from rover_coordination.settings import values
from rover_coordination.settings.places import VALUE
from rover_coordination.settings.values import entries, items, number, several, text, whole

HELP = """actions, and their settings as name:=value:

  start, pause, estop, release_estop
  take_out, put_back, put_back_at_start    rovers:=0,3 (their places in the fleet file, from 0)
  add_poi     x:=1.5 y:=-0.5 (metres in the map frame), and optionally value:=4
  remove_poi  poi:=7 (its number)
  fault       kind:=actuator rovers:=3,4 or fraction:=0.2; clear:=true mends
              kind:=sticky poi_type:=A, or kind:=one_sided poi_type:=A side:=north
  inject      pool:=A path:=DIR

Every action takes the swarm's namespace:=NAME."""
ROVER = whole(0, 10**5)
KINDS = several("fault", [*INJECTABLE, "sticky", "one_sided"])
PARSERS = {
    "namespace": values.NAMESPACE.parse,
    "rovers": lambda name, value: [ROVER.parse(name, each) for each in items(name, value)],
    "kind": lambda name, value: ",".join(KINDS.parse(name, value)),
    "fraction": number(0, 1).parse,
    **dict.fromkeys("xy", values.COORDINATE.parse),
    "value": VALUE.parse,
    "poi": whole(0, 10**6).parse,
    "clear": values.SWITCH.parse,
    "path": lambda name, value: str(values.PATH.parse(name, value)),
}
PER_ROBOT = ("take_out", "put_back", "put_back_at_start")
TAKES = {
    **dict.fromkeys(("start", "pause", "estop", "release_estop"), ()),
    **dict.fromkeys(PER_ROBOT, ("rovers",)),
    "fault": ("kind", "rovers", "fraction", "clear", "poi_type", "side"),
    "inject": ("pool", "path"),
    "add_poi": ("x", "y", "value"),
    "remove_poi": ("poi",),
}
OPTIONAL = {"fault": TAKES["fault"], "add_poi": ("value",)}


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = HELP
    parser.add_argument("action", choices=list(TAKES), metavar="ACTION")


def run(options: Namespace, settings: dict[str, str]) -> int:
    action, names = options.action, TAKES[options.action]
    required = [name for name in names if name not in OPTIONAL.get(action, ())]
    typed = entries("setting", settings, [*names, "namespace"], required)
    given: dict[str, Any] = {name: PARSERS.get(name, text)(name, typed[name]) for name in typed}
    if action == "fault" and not (given.get("kind") or given.get("clear")):
        raise InputError("give the fault's kind, or clear:=true")
    if given.get("rovers") == []:
        raise InputError("rovers must list at least one number")
    require_ros()
    from rover_coordination.ros.tools.control import Operator

    with closing(Operator(given.pop("namespace", ""))) as operator:
        if action in PER_ROBOT:
            services = [f"rover_{number}/{action}" for number in given["rovers"]]
            return max(_show(*reply) for reply in operator.call_each(services))
        if action in ("estop", "fault"):
            return _show(*getattr(operator, action)(**given))
        return _show(*operator.call(action, **given))


def _show(success: bool, message: str) -> int:
    print(message, flush=True)
    return 0 if success else 1
