"""`npr-viewer render`"""

import math
import os
from argparse import Namespace

from npr_viewer.batch.outputs import (
    FRAME_FIELD,
    kind_of,
    needs_driver,
    size_given,
    warn_of_idle,
    with_defaults_of,
    write,
)
from npr_viewer.cli.heap import fault_in, keep_one_heap
from npr_viewer.errors import SettingsError, report
from npr_viewer.settings.effects import warn
from npr_viewer.settings.styles import resolve

# A picture takes at least this much memory for each pixel, up to the size from which it is drawn in tiles.
PIXEL_BYTES, MOST_PIXELS = 24, 1 << 22
# Reading a file that holds little but triangles takes so much for each of its bytes, a block at a time.
BARE_MESHES, PARSING_BYTES, MOST_PARSING = (".obj", ".off", ".ply", ".stl"), 10, 24 << 20
# Finding lines takes about this much for each triangle, and more on a mesh that is not yet too fine for them.
TRIANGLE_BYTES, FINE_BYTES, MOST_FINE = 120, 500, 36 << 20


def run(arguments: Namespace) -> int:
    several = max(map(len, (arguments.models, arguments.styles, arguments.views))) > 1
    several |= arguments.style == "all" or os.path.isdir(arguments.models[0])  # noqa: PTH112  (never raises)
    managed = any(vars(arguments)[name] for name in ("contact", "resume", "workers", "scheduler", "timeout"))
    return (
        _batch(arguments)
        if several or managed or "{" in arguments.output.replace(FRAME_FIELD, "")
        else _one(arguments)
    )


def _one(arguments: Namespace) -> int:
    """Imports nothing that only a batch needs."""
    output = arguments.output
    settings = resolve(arguments.style, arguments.changes)
    settings = with_defaults_of(kind_of(output, settings), settings, arguments.changes)
    warn_of_idle(arguments.changes, [settings], output)
    model = arguments.models[0]
    pixels = math.prod(settings.image.size) if needs_driver(output) else 0
    size = os.path.getsize(model) if os.path.isfile(model) else 0  # noqa: PTH113, PTH202  (never raises)
    keep_one_heap()
    parsing = min(PARSING_BYTES * size, MOST_PARSING) * model.lower().endswith(BARE_MESHES)
    fault_in(size + parsing + PIXEL_BYTES * min(pixels, MOST_PIXELS))
    if needs_driver(output):
        from npr_viewer.gl.core import context

        context.start()  # the driver loads while numpy does

    from npr_viewer.pipeline.library import prepare

    scene = prepare(model, settings)
    triangles = sum(len(mesh.faces) for batch in scene.batches for mesh in batch.meshes)
    fault_in(min(FINE_BYTES * triangles, MOST_FINE) + TRIANGLE_BYTES * triangles)
    write(scene, settings, output)
    return 0


def _batch(arguments: Namespace) -> int:
    """A model that cannot be drawn is reported, and the others are still drawn."""
    from npr_viewer.batch.request import BatchRequest
    from npr_viewer.batch.run import open_executor, write_files

    if arguments.contact and arguments.resume:
        raise SettingsError("--resume keeps finished files, and cannot go on with half a contact sheet")
    request = BatchRequest.of(
        arguments.models,
        arguments.output,
        arguments.styles,
        arguments.views,
        arguments.changes,
        arguments.contact,
    )
    warn_of_idle(arguments.changes, [variant.settings for variant in request.variants], arguments.output)
    if arguments.workers and arguments.scheduler:
        warn(["--workers"], "with --scheduler: a cluster has its own")
    for error in request.unsearched:
        report(error)
    if not request.models:
        return 1
    executor_context = open_executor(request, arguments.workers, arguments.scheduler, arguments.timeout)
    if arguments.contact:
        from npr_viewer.batch.contact_sheets import write_contact_sheets

        whole = write_contact_sheets(
            request, executor_context, size_given(request.variants[0].settings, arguments.changes)
        )
    else:
        whole = write_files(request, executor_context, arguments.resume)
    return 0 if whole and not request.unsearched else 1
