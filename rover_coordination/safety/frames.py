"""A TF tree on the floor's plane, for finding a base in the frame `map`."""

import math
from typing import NamedTuple

from rover_coordination.safety.pose import ORIGIN, Pose

STALE_LINK = 1.0  # seconds; AMCL repeats its transform with each scan
DEEPEST = 16


class Link(NamedTuple):
    parent: str
    pose: Pose
    stamp: float
    heard_at: float  # inf for a static one


class FrameTree:
    def __init__(self) -> None:
        self._links: dict[str, Link] = {}

    def take(self, child: str, link: Link) -> None:
        self._links[child.lstrip("/")] = link._replace(parent=link.parent.lstrip("/"))

    def lineage(self, frame: str) -> list[str]:
        """A frame and its ancestors, as far as they are known or up to `map`."""
        frames = [frame]
        while frames[-1] != "map" and frames[-1] in self._links and len(frames) < DEEPEST:
            frames.append(self._links[frames[-1]].parent)
        return frames

    def locate(self, now: float, frame: str) -> tuple[float, Pose] | None:
        """The stamp and the pose on the map, if every link is fresh.

        The stamp is that of the lowest link that moves. Localizers date theirs ahead.
        """
        *children, root = self.lineage(frame)
        links, pose = [self._links[child] for child in children], ORIGIN
        stamps = [link.stamp for link in links if link.heard_at < math.inf]
        if root != "map" or not stamps or any(now - link.heard_at > STALE_LINK for link in links):
            return None
        for link in links:
            pose = link.pose.then(pose)
        return stamps[0], pose
