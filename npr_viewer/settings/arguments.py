"""Turning the keyword arguments of a Python call into changes of settings."""

from collections.abc import Mapping
from typing import Any

from npr_viewer.errors import SettingsError
from npr_viewer.settings.kinds import flatten

Changes = Mapping[str, Any] | None


def merged(others: Changes, options: Mapping[str, Any]) -> dict[str, Any]:
    """A call's options, and over them its `set` argument. An option that is None was not given."""
    if not isinstance(others, Mapping | None):
        raise SettingsError(f'set cannot be {others!r}: expected a dict, such as {{"toon.bands": 3}}')
    return {name: value for name, value in options.items() if value is not None} | flatten(others or {})
