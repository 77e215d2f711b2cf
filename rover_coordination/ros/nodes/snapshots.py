"""A frame as a Snapshot message, and back."""

import numpy as np

from rover_coordination.msg import Snapshot
from rover_coordination.ros.nodes.node import sequence
from rover_coordination.views.frame import Frame

TOPIC = "world/snapshot"


def to_message(frame: Frame) -> Snapshot:
    message = Snapshot(step=frame.step, steps=frame.steps, status=frame.status, bound=frame.bound)
    message.size, message.faults = np.array(frame.size, float), sequence(frame.faults)
    for table in ("rovers", "trails", "pois", "curve"):
        setattr(message, table, sequence(getattr(frame, table).astype(np.float32)))
    message.mark_steps = [step for step, _ in frame.marks]
    message.mark_kinds = [kind for _, kind in frame.marks]
    message.poi_labels, message.rover_labels = frame.poi_labels, frame.rover_labels
    message.neglected, message.holds = frame.neglected.tolist(), frame.holds
    message.wall_pixels = np.array(frame.walls.shape, np.int32)
    message.walls = sequence(np.packbits(frame.walls))
    return message


def to_frame(message: Snapshot) -> Frame:
    walls = np.unpackbits(np.asarray(message.walls), count=message.wall_pixels.prod())
    return Frame(
        step=message.step,
        steps=message.steps,
        status=message.status,
        size=(message.size[0], message.size[1]),
        rovers=np.reshape(message.rovers, (-1, 3)),
        faults=np.asarray(message.faults),
        trails=np.reshape(message.trails, (-1, len(message.faults), 2)),
        pois=np.reshape(message.pois, (-1, 4)),
        neglected=np.array(message.neglected, bool),
        curve=np.reshape(message.curve, (-1, 2)),
        bound=message.bound,
        marks=list(zip(message.mark_steps, message.mark_kinds, strict=True)),
        poi_labels=message.poi_labels,
        rover_labels=message.rover_labels,
        holds=message.holds,
        walls=walls.reshape(message.wall_pixels),
    )
