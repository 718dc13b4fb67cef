"""F3D, from a file to a PNG. Usage: f3d_picture.py MODEL OUT WIDTH HEIGHT ANGLE POSITION(3) TARGET(3)"""

import sys

import f3d

angle, *place = map(float, sys.argv[5:])
engine = f3d.Engine.create_egl() if sys.platform == "linux" else f3d.Engine.create(offscreen=True)
engine.window.size = int(sys.argv[3]), int(sys.argv[4])
engine.options["render.effect.antialiasing.mode"] = "fxaa"  # its cheapest
engine.scene.add(sys.argv[1])
engine.window.camera.state = f3d.CameraState(place[:3], place[3:], (0, 1, 0), angle)
engine.window.render_to_image().save(sys.argv[2])
