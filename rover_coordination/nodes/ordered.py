"""What the world and the rovers do in addition, in an ordered mission."""

from rclpy.qos import DurabilityPolicy, QoSProfile

from rover_coordination.amfl import pack_team
from rover_coordination.errors import InputError
from rover_coordination.live.ordered import OrderedMind, OrderedMission
from rover_coordination.msg import Fault, Observation, Report, Team
from rover_coordination.nodes.base import sequence
from rover_coordination.nodes.lockstep import LockstepWorld
from rover_coordination.nodes.real_rover import RealRoverNode
from rover_coordination.nodes.real_world import RealWorld
from rover_coordination.nodes.rover import RoverNode
from rover_coordination.nodes.world import WorldNode
from rover_coordination.settings.scenario import Scenario
from rover_coordination.srv import Inject

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class OrderedWorld(WorldNode):
    mission_class = OrderedMission
    mission: OrderedMission

    def __init__(self, mission: OrderedMission) -> None:
        super().__init__(mission)
        self._teams, self._sent = self.create_publisher(Team, "world/team", LATCHED), 0
        self._repairs_logged = 0
        self.create_service(Inject, "inject", self._inject)

    @property
    def status(self) -> str:
        return f"{super().status}   {self.mission.progress()}"

    def conditions(self) -> list[str]:
        pairs = zip(super().conditions(), self.mission.behaviours(), strict=True)
        return [f"{condition}: {behaviour}" for condition, behaviour in pairs]

    def labels(self) -> tuple[list[str], list[str]]:
        return self.mission.labels()

    def amend(self, seen: Observation) -> None:
        mission = self.mission
        seen.episode, seen.team_version = mission.episode_number, mission.team_version
        seen.seen, seen.choice = mission.episode.seen.astype(int).tolist(), list(mission.choice)
        if self._sent != seen.team_version:
            self._sent = seen.team_version
            description, weights = pack_team(mission.deployment.team)
            team = Team(run=mission.run, version=self._sent, description=description)
            team.weights = sequence(weights)
            self._teams.publish(team)
        for repair in getattr(mission.deployment, "repairs", [])[self._repairs_logged :]:
            self._repairs_logged += 1
            self.get_logger().info(str(repair))

    def take_report(self, report: Report) -> bool:
        sound = super().take_report(report)
        if sound:
            self.mission.take_choice(report.rover, report.step, report.pool)
        return sound

    def take_fault(self, fault: Fault) -> None:
        kind = fault.kind.strip().lower().replace("-", "_")
        on_pois = kind in ("sticky", "one_sided")
        if on_pois or (
            fault.clear and kind in ("", "all") and not (fault.rovers or fault.fraction)
        ):
            try:
                self.mission.disturb(kind, fault.poi_type, fault.side, fault.clear)
                self.get_logger().info(self.mission.progress())
            except InputError as error:
                self.get_logger().warning(f"ignoring a fault message: {error}")
        if not on_pois:
            super().take_fault(fault)

    def _inject(self, request: Inject.Request, response: Inject.Response) -> Inject.Response:
        try:
            count = self.mission.inject(request.pool, request.path)
            response.success = True
            response.message = f"{count} behaviours joined pool {request.pool}"
        except InputError as error:
            response.message = str(error)
        self.get_logger().info(response.message)
        return response


class OrderedRover(RoverNode):
    mind: OrderedMind

    def __init__(self, scenario: Scenario, number: int) -> None:
        super().__init__(scenario, number)
        self._team = Team()
        self.create_subscription(Team, "world/team", self._take_team, LATCHED)

    def new_mind(self, scenario: Scenario, number: int) -> OrderedMind:
        return OrderedMind(scenario, number)

    def join(self, run: str) -> None:
        super().join(run)
        self._take_team(self._team)

    def _take_team(self, team: Team) -> None:
        self._team = team
        try:
            if team.run and team.run == self.report.run:
                self.mind.take_team(team.version, team.description, team.weights)
        except InputError as error:
            self.warn(f"ignoring a malformed team: {error}")


class SimulatedOrderedWorld(LockstepWorld, OrderedWorld):
    pass


class RealOrderedWorld(RealWorld, OrderedWorld):
    pass


class RealOrderedRover(RealRoverNode, OrderedRover):
    pass


ORDERED = {
    LockstepWorld: SimulatedOrderedWorld,
    RealWorld: RealOrderedWorld,
    RoverNode: OrderedRover,
    RealRoverNode: RealOrderedRover,
}
