"""MUJOCO_GL=egl python benchmarks/physics_picture.py: draws docs/physics.png from one mission."""

from pathlib import Path

import harness  # noqa: F401
import mujoco
import numpy as np
from matplotlib.figure import Figure
from rehearsal import Rehearsal

BLUE, RED, GOLD = (0.1, 0.45, 0.9, 1), (0.9, 0.2, 0.15, 1), (1, 0.75, 0, 1)

rehearsal = Rehearsal(
    robot="turtlebot3_burger", rovers=10, map="office", steps=120, faults="actuator"
)
scenario, floor, paths = rehearsal.scenario, rehearsal.floor, []
for step in range(1, scenario.steps + 1):
    truth = rehearsal.run(step)
    paths.append(floor.poses[:, :2])

model, world = floor.model, rehearsal.task.world
colours = [RED if faults else BLUE for faults in world.faults[: scenario.rovers]]
model.geom_rgba[0], model.vis.headlight.ambient = 1, 0.45
model.geom_rgba[(model.geom_bodyid > 0) & (model.geom_group == 0)] = colours
model.vis.global_.offwidth, model.vis.global_.offheight = 1200, 760
camera = mujoco.MjvCamera()
camera.lookat[:2] = np.reshape(scenario.floor, (2, 2)).mean(axis=0) - (0, 0.6)
camera.distance, camera.azimuth, camera.elevation = 13.5, 90, -62

with mujoco.Renderer(model, 760, 1200) as renderer:
    renderer.update_scene(floor.data, camera)
    scene = renderer.scene
    dots = [(at, 0.03, colours[n]) for places in paths for n, at in enumerate(places)]
    dots += [(scenario.to_metres(x, y), 0.11, GOLD) for x, y, value in world.tables()[1] if value]
    for (x, y), size, colour in dots:
        shape = mujoco.mjtGeom.mjGEOM_SPHERE, [size] * 3, [x, y, 0], np.eye(3).ravel(), colour
        mujoco.mjv_initGeom(scene.geoms[scene.ngeom], *shape)
        scene.ngeom += 1
    view = renderer.render()

figure = Figure((11, 4.8), 90, layout="constrained")
left, right = figure.subplots(1, 2, width_ratios=(2.4, 1))
left.imshow(view)
left.set_axis_off()
left.set_title("Ten Burgers in MuJoCo, with their paths. The red ones have stopped; POIs are gold.")
steps = scenario.window * np.arange(1, len(truth) + 1)
right.plot(steps, truth[:, 1], label="true", linewidth=3)
right.plot(steps, truth[:, 0], "k--", label="reported")
right.axvline(scenario.fault_step, color=RED, label="actuator fault")
right.set(xlabel="step", ylabel="G per window", ylim=(0, 1.15 * truth[:, :2].max()))
right.legend(loc="lower right")
figure.savefig(Path(__file__).parents[1] / "docs/physics.png")
