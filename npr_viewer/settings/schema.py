"""How a setting is declared."""

from dataclasses import FrozenInstanceError, dataclass, field
from typing import Any, NamedTuple, NoReturn, TypeVar, dataclass_transform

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
    """Declare a group of settings, as a frozen dataclass. Its docstring goes into the reference.

    The sections share their methods: compiling five for each would be a tenth of a short run's time.
    """
    for name in ("__init__", "__eq__", "__hash__", "__setattr__"):
        setattr(cls, name, getattr(_Methods, name))
    return dataclass(init=False, repr=False, eq=False)(cls)


class _Methods:
    __dataclass_fields__: dict[str, Any]

    def __init__(self, **values: Any) -> None:
        if unknown := values.keys() - self.__dataclass_fields__.keys():
            raise TypeError(f"{type(self).__name__} has no {', '.join(unknown)}")
        vars(self).update({name: item.default for name, item in self.__dataclass_fields__.items()} | values)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise FrozenInstanceError(f"cannot assign to {name}")
