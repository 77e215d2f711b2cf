"""Evolve a behaviour for a fitness of your own, and inject it into a team that sticky POIs defeat.

Run this file, or give it to `rovers amfl behaviour fitness:=examples/amfl_own_fitness.py:HURRY`.
"""

from rover_coordination import amfl


def hurry(trips: amfl.Trips):
    """Arrive in few steps, and stay 3 units from the other types."""
    return 5 * trips.arrived - trips.closest / 10 - trips.steps / 10 + trips.clearance.clip(0, 3)


HURRY = amfl.Fitness("hurry to A", target="A", score=hurry)

if __name__ == "__main__":
    mission = amfl.Mission("ABC")
    deployment = amfl.Deployment(amfl.train(mission, seed=0))
    simulation, sticky = amfl.Simulation(deployment), mission.disturbance(sticky="A")
    print("sticky:", sum(simulation.episode(sticky).G for _ in range(50)), "of 50 won")
    deployment.inject("A", [amfl.evolve_behaviour(mission, HURRY)])
    print("injected:", sum(simulation.episode(sticky).G for _ in range(50)), "of 50 won")
