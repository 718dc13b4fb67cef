"""The quick decorators behave as the standard library's."""

import pickle
from dataclasses import FrozenInstanceError, field, replace
from functools import cached_property

import pytest

from npr_viewer.frozen import frozen, frozen_value


@frozen_value
class Box:
    width: int
    height: int = 2
    marks: tuple = field(default_factory=tuple)

    @cached_property
    def area(self):
        return self.width * self.height


@frozen
class Thing:
    parts: list = field(default_factory=list)


def test_values_are_equal_by_their_fields_alone():
    box = Box(3)
    assert box.area == 6 and repr(box) == "Box(width=3, height=2, marks=())"
    assert len({box, Box(3, 2), Box(height=2, width=3), pickle.loads(pickle.dumps(box))}) == 1
    assert replace(box, height=5).area == 15 and box != Box(3, 5) and box != (3, 2, ())


def test_other_instances_equal_only_themselves():
    assert len({Thing(), Thing()}) == 2 and Thing().parts is not Thing().parts


def test_fields_cannot_change():
    with pytest.raises(FrozenInstanceError):
        Box(3).width = 4


@pytest.mark.parametrize(
    ("values", "named"), [((), {}), ((1, 2, (), 4), {}), ((1,), {"width": 1}), ((1,), {"depth": 1})]
)
def test_wrong_arguments_are_refused(values, named):
    with pytest.raises(TypeError):
        Box(*values, **named)
