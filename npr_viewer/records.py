"""How a class with named fields is declared.

These are dataclasses that share their methods. `dataclass` would compile each class's own at every start,
which for all of them together is a tenth of a small drawing's time.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from functools import cached_property
from operator import attrgetter
from typing import Any, NoReturn, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """A dataclass that is never changed. It is compared by identity, as its fields may be arrays."""
    return _declared(cls, "__init__", "__setattr__", "__repr__")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_record(cls: type[T]) -> type[T]:
    """A record that is compared and hashed by its fields."""
    return _declared(cls, "__init__", "__setattr__", "__repr__", "__eq__", "__hash__")


def _declared(cls: type[T], *methods: str) -> type[T]:
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would make one, from the signature
    for name in {*methods} - vars(cls).keys():
        setattr(cls, name, getattr(_Methods, name))
    setattr(cls, "_layout", _Layout(dataclass(init=False, repr=False, eq=False)(cls)))  # noqa: B010
    return cls


class _Layout:
    """What the shared methods need to know of one class's fields."""

    def __init__(self, cls: Any) -> None:
        self.fields = own = fields(cls)
        self.names = {each.name for each in own}
        self.positional = [each.name for each in own if not each.kw_only]
        self.defaults = {each.name: each.default for each in own if each.default is not MISSING}
        self.factories = {x.name: x.default_factory for x in own if x.default_factory is not MISSING}

    @cached_property
    def key(self) -> Callable[[object], object]:
        return attrgetter(*(each.name for each in self.fields if each.compare))


class _Methods:
    _layout: _Layout

    def __init__(self, /, *values: Any, **named: Any) -> None:
        layout, own = self._layout, vars(self)
        own.update(layout.defaults)
        own.update(zip(layout.positional, values, strict=False), **named)
        for name, make in layout.factories.items():
            if name not in own:
                own[name] = make()
        if own.keys() != layout.names or len(values) > len(layout.positional):
            raise TypeError(f"{type(self).__name__} takes {', '.join(each.name for each in layout.fields)}")

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise FrozenInstanceError(f"cannot assign to {name}")

    def __repr__(self) -> str:
        values = (f"{each.name}={getattr(self, each.name)!r}" for each in self._layout.fields if each.repr)
        return f"{type(self).__name__}({', '.join(values)})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._layout.key(self) == self._layout.key(other)

    def __hash__(self) -> int:
        return hash(self._layout.key(self))
