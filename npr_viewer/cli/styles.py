"""`npr-viewer styles`"""

import json
from argparse import Namespace

from npr_viewer.settings.styles import describe_styles


def run(arguments: Namespace) -> int:
    styles = describe_styles()
    print(
        json.dumps(styles, indent=2)
        if arguments.json
        else "\n".join("{name:11}{about}".format(**s) for s in styles)
    )
    return 0
