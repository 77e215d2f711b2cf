# The tightly coupled rover domain of MERL (Khadka et al. 2020; github.com/ShawK91/MERL).
# G is the share of the POIs that are seen. docs/coevolution.md lists the differences.
task: episodic
learner: ccea
world_size: 20
rovers: 6
pois: 4
poi_value_min: 0.25
poi_value_max: 0.25
coupling: 3
start_spread: 6
redraw: rovers, pois
window: 50
steps: 50000  # 1,000 generations
max_move: 1
min_distance: 1
observation_range: 3
scoring: first
falloff: none
population: 20
