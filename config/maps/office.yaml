# An office of 14 x 9 m: a corridor, five rooms and a hall. Its doors are 0.85 and 0.55 m wide.
image: office.png
mode: trinary
resolution: 0.05
origin: [-7.5, -5, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
