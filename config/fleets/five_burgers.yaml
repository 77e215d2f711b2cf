# Five TurtleBot3 Burgers on a taped-off floor. Copy this file, and give it as fleet:=lab.yaml.
# Lengths are in metres, in the frame of your floor. Any other setting may go here too.
arena: {x: [-2, 2], y: [-2, 2]}

robot: turtlebot3_burger  # for each robot that names no profile of its own
robots:
  # start: x, y, and the heading in degrees counter-clockwise from the x axis
  - {namespace: tb3_0, start: [-1, -1, 0]}
  - {namespace: tb3_1, start: [1, -1, 90]}
  - {namespace: tb3_2, start: [1, 1, 180]}
  - {namespace: tb3_3, start: [-1, 1, -90]}
  - {namespace: tb3_4, start: [0, 0, 0]}

localization: odom  # or pose (motion capture), or amcl

pois: 5  # they come and go; for fixed ones, list x, y and value: [[1.2, 0.5, 4], [-1, 0, 3]]
steps: 600
