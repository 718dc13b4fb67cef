"""`npr-viewer filter`"""

from argparse import Namespace
from pathlib import Path

from npr_viewer import api
from npr_viewer.batch.inputs import check_not_input, identities
from npr_viewer.errors import OutputError
from npr_viewer.export.picture import SUFFIXES


def run(arguments: Namespace) -> int:
    image, output = Path(arguments.models[0]), Path(arguments.output)
    if output.suffix.lower() not in SUFFIXES:
        raise OutputError(f"{output}: the name must end in {', '.join(SUFFIXES)}")
    check_not_input(output, identities([image]))
    api.filter(image, arguments.style, set=arguments.changes).save(output)
    return 0
