"""Which presets there are. Listing them loads neither the settings tree nor a TOML parser."""

# ruff: noqa: PTH118, PTH120, PTH123, PTH208  (importing pathlib takes longer than the whole listing)

import os

PRESETS = os.path.join(os.path.dirname(__file__), "presets")
# The styles of the digit keys. Each is named after its shading model.
NUMBERED = ("none", "phong", "toon", "cool-warm", "gooch", "cel", "plastic", "gouraud", "warnock", "newell")


def style_names() -> tuple[str, ...]:
    """The numbered ones, then the others by name."""
    names = {name.removesuffix(".toml") for name in os.listdir(PRESETS) if name.endswith(".toml")}
    return *NUMBERED, *sorted(names.difference(NUMBERED))


def describe_styles() -> list[dict[str, str]]:
    return [{"name": name, "about": _about(name)} for name in style_names()]


def _about(name: str) -> str:
    """A preset has a line `about = "..."`."""
    with open(os.path.join(PRESETS, f"{name}.toml"), "rb") as file:
        return next((line.decode().split('"')[1] for line in file if line.startswith(b"about")), "")
