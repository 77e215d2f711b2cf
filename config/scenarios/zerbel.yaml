# Zerbel's RoverDomain (github.com/zerbeln/RoverDomain), with random POIs.
# docs/coevolution.md lists the differences.
task: episodic
learner: ccea
world_size: 100
rovers: 8
pois: 10
poi_value_min: 3
poi_value_max: 10
start_spread: 16
window: 25
steps: 75000  # 3,000 generations
max_move: 1.5
min_distance: 1
observation_range: 3
scoring: best
falloff: linear
population: 40
hidden_units: 12
mutation_rate: 0.1
mutation_scale: 0.2
