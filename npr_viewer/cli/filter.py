"""`npr-viewer filter`"""

from argparse import Namespace
from pathlib import Path

from npr_viewer import api
from npr_viewer.batch.inputs import check_not_input, identities
from npr_viewer.export.picture import check_picture


def run(arguments: Namespace) -> int:
    image, output = Path(arguments.models[0]), Path(arguments.output)
    check_picture(output)
    check_not_input(output, identities([image]))
    api.filter(image, arguments.style, set=arguments.changes).save(output)
    return 0
