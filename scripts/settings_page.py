"""Writes docs/settings.md from the settings tree."""

from inspect import cleandoc
from itertools import groupby
from pathlib import Path

from npr_viewer.settings.notes import NOTE_KEYS
from npr_viewer.settings.parts import RULE_KEYS
from npr_viewer.settings.tree import DEFAULTS, SHOT, SPECS, flag

PAGE = Path(__file__).parent.parent / "docs" / "settings.md"
OPENING = """# Settings

<!-- `make docs` writes this page from npr_viewer/settings/. Edit the settings there. -->

Change any setting with `--set`, or [keep your settings in a file](styles.md#saved-settings).
A setting has one key everywhere: after `--set`, in Python's `set=`, and in a TOML file.
Those with a flag are also keywords in Python (`--line-width` is `line_width=`).

```sh
npr-viewer render teapot --set toon.bands=3 --set outline.color=navy -o teapot.png
```

```python
import npr_viewer as npr

npr.render("teapot", line_width=4, set={"toon.bands": 3}).save("teapot.png")
```

A COLOR is a CSS name, `#rrggbb`, `#rrggbbaa`, or R,G,B with each from 0 to 1. The defaults below
are those before a style is applied."""
RULES = """Each `[[rules]]` table has `parts`, and any of these keys or of the shading models' constants,
such as `toon.bands`. Later rules win."""
NOTES = "Each `[[notes]]` table is one note. [Documents](documents.md#notes) has an example of each kind."
TABLES = {"rules": (RULES, RULE_KEYS), "notes": (NOTES, NOTE_KEYS)}


def page() -> str:
    shot = ", ".join(f"`{name}`" for name in SHOT)
    lines = [OPENING, "", f"The sections {shot} make the shot.", "The others make the look."]
    for section, keys in groupby(SPECS, lambda key: key.partition(".")[0]):
        if section in TABLES:
            opening, own = TABLES[section]
            lines += ["", f"## {section}", "", opening, "", "| key | values | meaning |", "|---|---|---|"]
            lines += [_cells(f"`{key}`", f"`{x.syntax}`", about) for key, (x, about) in own.items()]
            continue
        lines += ["", f"## {section}", "", cleandoc(DEFAULTS.get(section).__doc__), ""]
        lines += ["| key | values | default | meaning |", "|---|---|---|---|", *map(_row, keys)]
    return "\n".join(lines) + "\n"


def _row(key: str) -> str:
    kind, about, option = SPECS[key]
    default = kind.text(DEFAULTS.get(key))
    name = f"`{key}`, `{flag(option)}`" if option else f"`{key}`"
    return _cells(name, f"`{kind.syntax}`", f"`{default}`" if default else "", about)


def _cells(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
