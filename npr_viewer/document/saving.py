"""Writing a document. What its author wrote keeps its place, its spelling and its comments."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from npr_viewer.document.reading import VERSION, document_of, read_document
from npr_viewer.document.source import Source
from npr_viewer.document.tables import ADDED, KEYS
from npr_viewer.export.files import whole_file
from npr_viewer.settings.changes import differences, normal_key
from npr_viewer.settings.kinds import Table
from npr_viewer.settings.styles import Style
from npr_viewer.settings.tree import SPECS, Settings

OF_THE_WINDOW = ("image.size", "image.aa")  # these say nothing of a figure


def save_figure(
    path: str | os.PathLike[str], settings: Settings, model: str, style: Style, index: int | None = None
) -> int:
    """Make one figure show these settings, and return its index. With no `index`, a figure is added.

    The document is made if there is none. Only what differs from the document's own settings is written.
    """
    path = Path(path)
    toml = tomlkit.parse(read_document(path).source.text or "") if path.exists() else tomlkit.document()
    if not path.exists():
        toml.update(version=VERSION, model=relative(model, path), style=relative(style, path))
    figures = toml.setdefault("figures", tomlkit.aot())
    if index is None:
        index = len(figures)
        figures.append({})
    table = figures[index]
    for key, value in {"model": relative(model, path), "style": relative(style, path)}.items():
        if value != table.get(key, toml.get(key)):
            table[key] = value

    def shown(own: Mapping[str, Any]) -> Settings:
        top = {key: value for key, value in toml.unwrap().items() if key not in ("sheets", "manuals")}
        return document_of(top | {"figures": [own]}, Source(path)).entries[0].settings

    inherited = shown({key: value for key, value in table.unwrap().items() if key in KEYS["figure"]})
    for _ in range(2):  # one change can alter a default, as an explosion does the view's
        for key in differences(settings, shown(table.unwrap())):
            if key not in OF_THE_WINDOW:
                _put(table, key, settings, inherited, path)
    write_text(path, tomlkit.dumps(toml))
    return index


def _put(table: Any, key: str, settings: Settings, inherited: Settings, path: Path) -> None:
    value = settings.get(key)
    if key in ADDED:
        _put_tables(table, key, [each for each in value if each not in inherited.get(key)])
        return
    holder, name = _spelling(table, key) or (table, written_key(key))
    if "." in name and name not in holder:
        holder = table.setdefault("set", tomlkit.inline_table())
    holder[name] = relative(value, path) if key in settings.paths() else written_value(key, value)


def _put_tables(table: Any, key: str, wanted: list[Any]) -> None:
    """A table that has not changed stays as it was written."""
    kind = SPECS[key].kind
    written = {kind.parse([each.unwrap()])[0]: each for each in table.get(key, [])}
    is_inline = isinstance(table.get(key), tomlkit.items.Array) or isinstance(
        table, tomlkit.items.InlineTable
    )
    tables = tomlkit.array().multiline(True) if is_inline else tomlkit.aot()
    for each in wanted:
        tables.append(written.get(each) or kind.dump([each])[0])
    if wanted:
        table[key] = tables
    else:
        table.pop(key, None)


def _spelling(table: Any, key: str, prefix: str = "") -> tuple[Any, str] | None:
    """The table that gives a setting already, and its name there."""
    for name, value in table.items():
        if normal_key(prefix + name) == key:
            return table, name
        inner = "" if name == "set" and not prefix else f"{prefix}{name}."
        if isinstance(value, Mapping) and (found := _spelling(value, key, inner)):
            return found
    return None


def written_key(key: str) -> str:
    return SPECS[key].option or key


def written_value(key: str, value: Any) -> Any:
    kind = SPECS[key].kind
    return kind.text(value) if isinstance(kind, Table) else kind.dump(value)


def relative(name: Style, document: Path) -> str:
    """A file, as the document names it. The name of a style or of a bundled model stays."""
    if os.fspath(name) == Path(name).stem and not os.path.lexists(name):
        return os.fspath(name)
    try:
        return Path(os.path.relpath(os.path.realpath(name), os.path.realpath(document.parent))).as_posix()
    except ValueError:  # it is on another drive
        return Path(name).absolute().as_posix()


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as file:
        file.write(text.encode())
