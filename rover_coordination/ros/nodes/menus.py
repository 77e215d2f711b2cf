"""RViz's menus and buttons, by the protocol of interactive_markers, which has no wheel."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import Point, Pose
from std_msgs.msg import Header
from visualization_msgs.msg import (
    InteractiveMarker,
    InteractiveMarkerControl,
    InteractiveMarkerFeedback,
    InteractiveMarkerPose,
    InteractiveMarkerUpdate,
    MenuEntry,
)
from visualization_msgs.srv import GetInteractiveMarkers

from rover_coordination.faults import INJECTABLE
from rover_coordination.msg import Fault
from rover_coordination.ros.nodes.markers import Markers
from rover_coordination.ros.nodes.shapes import WHITE, Pen
from rover_coordination.views.frame import ALARM_COLOUR, STATES, Frame
from rover_coordination.views.layout import BUTTON

CAUSE = "RViz"
SLACK = 0.1  # of its width, by which a handle may lag


class Handle(NamedTuple):
    """Something to click on. It is a labelled button if it has a colour, and is otherwise unseen."""

    title: str
    at: complex
    width: float
    colour: str = ""


class Menus:
    def __init__(self, node: Any, markers: Markers, frame: Callable[[], Frame]) -> None:
        self._node, self._markers, self._frame = node, markers, frame
        self._sent: dict[str, Handle] = {}
        self._sequence = 0
        self.publisher = node.create_publisher(InteractiveMarkerUpdate, "menus/update", 100)
        node.create_service(GetInteractiveMarkers, "menus/get_interactive_markers", self._list)
        node.create_subscription(InteractiveMarkerFeedback, "menus/feedback", self._act, 100)

    def _handles(self, frame: Frame) -> dict[str, Handle]:
        markers, layout = self._markers, self._markers.layout
        width = 0.92 * BUTTON * layout.line
        handles = {
            "estop": Handle("E-STOP", layout.buttons[0], width, ALARM_COLOUR),
            "mission": Handle("Mission", layout.buttons[1], width, STATES["healthy"]),
        }
        places, glyph = markers.places(frame.pois).tolist(), markers.glyph(frame)
        for number in np.flatnonzero(frame.pois[:, 2]).tolist():
            handles[f"poi_{number}"] = Handle(f"POI {number}", places[number], glyph)
        rovers = zip(markers.names, markers.places(frame.rovers), markers.radii(frame), strict=True)
        for number, (name, at, radius) in enumerate(rovers):
            handles[f"rover_{number}"] = Handle(f"rover {name}", at, max(2 * radius, layout.line))
        return handles

    def _actions(self, name: str, title: str) -> dict[str, tuple[Any, ...]]:
        """Each entry of a menu, with its command and that command's arguments."""
        kind, _, digits = name.partition("_")
        if kind == "poi":
            return {f"Remove {title}": ("remove_poi", int(digits))}
        if kind == "rover":
            fault, number = partial(Fault, rovers=[int(digits)]), int(digits)
            return {
                **{f"Break {title}: {each}": ("fault", fault(kind=each)) for each in INJECTABLE},
                f"Mend {title}": ("fault", fault(clear=True)),
                f"Take {title} out": ("take_out", number),
                f"Put {title} back": ("put_back", number),
            }
        mission = {
            "Start": ("start",),
            "Pause": ("pause",),
            "Release the e-stop": ("release_estop",),
        }
        return mission if kind == "mission" else {}

    def _act(self, feedback: InteractiveMarkerFeedback) -> None:
        name = feedback.marker_name
        if name == "estop" and feedback.event_type in (feedback.MOUSE_DOWN, feedback.BUTTON_CLICK):
            self._node.commands.run("estop", CAUSE)
        elif name in self._sent and feedback.event_type == feedback.MENU_SELECT:
            actions = dict(enumerate(self._actions(name, self._sent[name].title).values(), 1))
            if action := actions.get(feedback.menu_entry_id):
                self._node.commands.run(action[0], CAUSE, *action[1:])

    def _placed(self, name: str, handle: Handle) -> dict[str, Any]:
        height = self._markers.layout.line * (1 if name.startswith("poi") else 2)  # above markers
        position = Point(x=float(handle.at.real), y=float(handle.at.imag), z=height)
        return {"header": Header(frame_id="map"), "name": name, "pose": Pose(position=position)}

    def _marker(self, name: str, handle: Handle) -> InteractiveMarker:
        line, titles = self._markers.layout.line, self._actions(name, handle.title)
        pen, upper = Pen(line / 10, ""), Pen(line / 5, "")
        mode = InteractiveMarkerControl.MENU if titles else InteractiveMarkerControl.BUTTON
        control = InteractiveMarkerControl(interaction_mode=mode, always_visible=True)
        control.markers = [pen.disc(0j, handle.width, WHITE, 0.01)]
        if handle.colour:
            face = pen.box(0j, complex(handle.width, 1.9 * line), handle.colour)
            control.markers = [face, upper.text(0j, handle.title, 1.15 * line, WHITE)]
        entries = [MenuEntry(id=number, title=title) for number, title in enumerate(titles, 1)]
        fields = {"scale": float(handle.width), "menu_entries": entries, "controls": [control]}
        return InteractiveMarker(**self._placed(name, handle), **fields)

    def update(self, frame: Frame) -> InteractiveMarkerUpdate | None:
        """What has changed, if anything. RViz takes one update per frame, so they must be few."""
        handles, sent = self._handles(frame), self._sent
        update = InteractiveMarkerUpdate(type=InteractiveMarkerUpdate.UPDATE)
        update.erases = [name for name in sent if name not in handles]
        for name, handle in handles.items():
            if name not in sent or sent[name].title != handle.title:
                update.markers.append(self._marker(name, handle))
            elif abs(sent[name].at - handle.at) > SLACK * handle.width:
                update.poses.append(InteractiveMarkerPose(**self._placed(name, handle)))
            else:
                handles[name] = sent[name]
        if handles == sent:
            return None
        self._sent, self._sequence = handles, self._sequence + 1
        update.seq_num = self._sequence
        return update

    def _list(
        self, _: Any, reply: GetInteractiveMarkers.Response
    ) -> GetInteractiveMarkers.Response:
        self._sent = self._sent or self._handles(self._frame())
        reply.sequence_number = self._sequence
        reply.markers = [self._marker(*named) for named in self._sent.items()]
        return reply
