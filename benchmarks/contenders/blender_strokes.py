"""Blender loads a model and computes its Line Art strokes.

Usage: blender -b --factory-startup -P blender_strokes.py -- JOB.json [OUT.svg]
"""

import json
import math
import sys
import time
from pathlib import Path

import bpy
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector

job_path, *picture = sys.argv[sys.argv.index("--") + 1 :]
job = json.loads(Path(job_path).read_text())
scene, view = bpy.context.scene, job["cameras"][0]
bpy.data.objects.remove(bpy.data.objects["Cube"])
width, height = scene.render.resolution_x, scene.render.resolution_y = job["size"]

back = Vector(view["position"]) - Vector(view["target"])
right = Vector((0, 1, 0)).cross(back).normalized()
axes = Matrix([right, back.normalized().cross(right), back.normalized()]).transposed()
scene.camera.matrix_world = Matrix.Translation(view["position"]) @ axes.to_4x4()
lens = scene.camera.data
lens.sensor_fit, lens.angle_y = "VERTICAL", math.radians(view["angle"])
lens.clip_start, lens.clip_end = back.length / 2, back.length * 2

start = time.perf_counter()
if job["path"].endswith(".stl"):  # these two importers are compiled; the others are slow Python
    bpy.ops.wm.stl_import(filepath=job["path"], forward_axis="Y", up_axis="Z")
else:
    bpy.ops.wm.obj_import(filepath=job["path"], forward_axis="Y", up_axis="Z")

# Made without operators, each of which would compute the strokes once more.
pencil = bpy.data.objects.new("Lines", bpy.data.grease_pencils.new("Lines"))
pencil.data.layers.new("Lines").frames.new(1)
ink = bpy.data.materials.new("Ink")
bpy.data.materials.create_gpencil_data(ink)
pencil.data.materials.append(ink)
line_art = pencil.grease_pencil_modifiers.new("Line Art", "GP_LINEART")
line_art.source_type, line_art.target_layer, line_art.target_material = "SCENE", "Lines", ink
line_art.crease_threshold = math.radians(180 - job["crease_angle"])
scene.collection.objects.link(pencil)
strokes = pencil.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.layers[0].frames[0].strokes
seconds = time.perf_counter() - start

if not strokes:
    raise RuntimeError("Blender computed no strokes")
print("answer:", json.dumps({"seconds": seconds}), flush=True)
if picture:
    svg = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">']
    svg.append('<rect width="100%" height="100%" fill="white"/>')
    for stroke in strokes:
        seen = (world_to_camera_view(scene, scene.camera, point.co) for point in stroke.points)
        points = " ".join(f"{x * width:.1f},{(1 - y) * height:.1f}" for x, y, _ in seen)
        svg.append(f'<polyline points="{points}" fill="none" stroke="black" stroke-width="3"/>')
    Path(picture[0]).write_text("\n".join([*svg, "</svg>"]))
