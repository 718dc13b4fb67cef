"""How a setting is declared."""

from dataclasses import field
from typing import Any, NamedTuple, TypeVar, dataclass_transform

from npr_viewer.records import value_record
from npr_viewer.settings.kinds import Kind

T = TypeVar("T")


class Spec(NamedTuple):
    kind: Kind
    help: str
    option: str | None  # its keyword in Python and, with dashes, its flag


def setting(default: Any, kind: Kind, help: str, option: str | None = None) -> Any:
    """Declare a field. The default is written as a user would write it."""
    return field(default=kind.parse(default), metadata={"spec": Spec(kind, help, option)})


@dataclass_transform(frozen_default=True, kw_only_default=True)
def section(cls: type[T]) -> type[T]:
    """Declare a group of settings. Its docstring goes into the reference."""
    return value_record(cls)
