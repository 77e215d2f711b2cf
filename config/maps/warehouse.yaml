# A warehouse of 24 x 16 m: eight racks, aisles 1.8 m wide, pallets and a back room.
image: warehouse.png
mode: trinary
resolution: 0.05
origin: [-12.5, -8.5, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
