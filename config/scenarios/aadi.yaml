# The AADI lab's Cython rover domain (github.com/reidchristopher/Rover-Domain).
# docs/coevolution.md lists the differences.
task: episodic
learner: ccea
world_size: 50
rovers: 30
pois: [[0, 0, 1], [0, 50, 2], [50, 0, 3], [50, 50, 4], [50, 25, 5], [25, 50, 6], [0, 25, 7], [25, 0, 8]]
coupling: 6
start_spread: 5
redraw: rovers
window: 100
steps: 500000  # 5,000 generations
max_move: 1
min_distance: 1
observation_range: 4
scoring: best
falloff: closest
population: 50
hidden_units: 32
mutation_rate: 0.01
mutation_scale: 1
