"""Adaptive Multi-Fitness Learning: Yates, Aydeniz & Tumer 2021. Nothing here imports ROS."""

from rover_coordination.amfl.adaptation import Adaptation, Repair
from rover_coordination.amfl.batch import Outcome
from rover_coordination.amfl.deployment import Deployment, Simulation
from rover_coordination.amfl.episode import Driver, Episode, Move
from rover_coordination.amfl.fitness import Fitness, go_to
from rover_coordination.amfl.hierarchy import train
from rover_coordination.amfl.mission import HEALTHY, Disturbance, Mission
from rover_coordination.amfl.practice import Trips
from rover_coordination.amfl.pretraining import evolve_behaviour, pretrain
from rover_coordination.amfl.storage import (
    load_behaviours,
    load_team,
    pack_behaviours,
    pack_team,
    save_behaviours,
    save_team,
    unpack_behaviours,
    unpack_team,
)
from rover_coordination.amfl.team import Behaviour, Pool, Team

__all__ = [
    "HEALTHY", "Adaptation", "Behaviour", "Deployment", "Disturbance", "Driver", "Episode",
    "Fitness", "Mission", "Move", "Outcome", "Pool", "Repair", "Simulation", "Team", "Trips",
    "evolve_behaviour", "go_to", "load_behaviours", "load_team", "pack_behaviours", "pack_team",
    "pretrain", "save_behaviours", "save_team", "train", "unpack_behaviours", "unpack_team",
]  # fmt: skip
