"""`npr-viewer render`"""

import os
from argparse import Namespace
from pathlib import Path

from npr_viewer.errors import ModelError, OutputError, SettingsError, report
from npr_viewer.gl import context
from npr_viewer.settings.styles import resolve

PICTURES = (".png", ".jpg", ".jpeg", ".webp")
DRAWINGS = (".svg", ".pdf")


def run(arguments: Namespace) -> int:
    """A model that cannot be read is reported, and the others are still drawn."""
    settings = resolve(arguments.style, arguments.changes)
    suffix = Path(arguments.output).suffix.lower()
    if suffix not in PICTURES + DRAWINGS:
        raise OutputError(f"{arguments.output}: the name must end in {', '.join(PICTURES + DRAWINGS)}")
    outputs = _outputs(arguments.models, arguments.output)
    if suffix in PICTURES:
        context.start()  # the driver loads while numpy does

    from npr_viewer.library import prepare
    from npr_viewer.output import make_drawing, make_picture

    status = 0
    for model, output in outputs.items():
        try:
            (make_picture if suffix in PICTURES else make_drawing)(prepare(model, settings), settings).save(
                output
            )
        except ModelError as error:
            report(error)
            status = 1
    return status


def _outputs(models: list[str], pattern: str) -> dict[str, Path]:
    """Models with the same name get name, name-2, name-3 and so on, so that none overwrites another."""
    models = list(dict.fromkeys(models))
    if len(models) > 1 and "{name}" not in pattern:
        raise SettingsError(f'{len(models)} models need {{name}} in the output, as in -o "out/{{name}}.png"')
    stems = {Path(model).stem.casefold() for model in models}
    seen: dict[str, int] = {}
    outputs = {}
    for model in models:
        name = stem = Path(model).stem
        while stem.casefold() in seen and name.casefold() in stems:
            seen[stem.casefold()] += 1
            name = f"{stem}-{seen[stem.casefold()]}"
        seen.setdefault(stem.casefold(), 1)
        outputs[model] = Path(os.path.expanduser(pattern.replace("{name}", name)))  # noqa: PTH111  (never raises)
    return outputs
