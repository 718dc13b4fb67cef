"""How a setting is declared. A group is a `frozen_value`, whose docstring goes into the reference."""

from dataclasses import field
from typing import Any, NamedTuple

from npr_viewer.settings.kinds import Kind


class Spec(NamedTuple):
    kind: Kind
    help: str
    option: str | None  # its keyword in Python and, with dashes, its flag


def setting(default: Any, kind: Kind, help: str, option: str | None = None) -> Any:
    """Declare a field. The default is written as a user would write it."""
    return field(default=kind.parse(default), metadata={"spec": Spec(kind, help, option)})
