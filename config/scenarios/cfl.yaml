# The rover domain of Zerbel's counterfactual-focused learning
# (github.com/zerbeln/Counterfactual_Focused_Learning). CFL and D++ differ from D only with a
# coupling of 2 or more. docs/coevolution.md lists the differences.
task: episodic
learner: ccea
world_size: 50
rovers: 4
pois: 5
poi_value_min: 3
poi_value_max: 10
start_spread: 16
window: 30
steps: 90000  # 3,000 generations
max_move: 1
min_distance: 1
observation_range: 2
scoring: best
falloff: linear
population: 40
hidden_units: 12
mutation_rate: 0.1
mutation_scale: 0.2
