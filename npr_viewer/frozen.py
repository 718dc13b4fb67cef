"""Frozen dataclasses that share their methods.

`dataclass(frozen=True)` compiles up to six methods for each class, which would be a tenth of a short run.
`replace`, `fields` and `field(default=..., default_factory=...)` work as usual.
"""

from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, NoReturn, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """As `dataclass(frozen=True, eq=False)`: an instance equals only itself."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass would make one up, slowly
    made: Any = dataclass(cls, init=False, repr=False, eq=False)
    names = tuple(item.name for item in fields(made))
    defaults = {item.name: item.default for item in fields(made) if item.default is not MISSING}
    factories = {x.name: x.default_factory for x in fields(made) if x.default_factory is not MISSING}
    expected = set(names)

    def initialise(self: object, /, *values: Any, **named: Any) -> None:
        given = dict(zip(names, values, strict=False), **named)
        own = vars(self)
        own.update(defaults, **given)
        for name in factories.keys() - given.keys() if factories else ():
            own[name] = factories[name]()
        if own.keys() != expected or len(given) != len(values) + len(named):
            raise TypeError(f"{cls.__name__} takes {', '.join(names)}, each once")

    made.__init__, made.__setattr__, made.__delattr__ = initialise, _refuse, _refuse
    if "__repr__" not in vars(cls):
        made.__repr__ = _describe
    return made


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen_value(cls: type[T]) -> type[T]:
    """As `dataclass(frozen=True)`: instances with equal fields are equal."""
    made: Any = frozen(cls)
    key = attrgetter(*(item.name for item in fields(made)))
    made.__eq__ = lambda self, other: key(self) == key(other) if type(other) is type(self) else NotImplemented
    made.__hash__ = lambda self: hash(key(self))
    return made


def _refuse(self: object, name: str, value: object = None) -> NoReturn:
    raise FrozenInstanceError(f"cannot change {name}")


def _describe(self: Any) -> str:
    values = ", ".join(f"{item.name}={getattr(self, item.name)!r}" for item in fields(self))
    return f"{type(self).__name__}({values})"
