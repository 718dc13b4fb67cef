"""A document's TOML, checked key by key. No model is read for this."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from npr_viewer.batch import manuals, outputs
from npr_viewer.document.entries import FIGURE_FIELD, NUMBER_FIELD, PAGE_FIELD, Document, Entry
from npr_viewer.document.source import Place, Source
from npr_viewer.document.tables import ADDED, LISTS, OF_SHEETS, KeyTable
from npr_viewer.errors import NprWarning, OutputError, SettingsError
from npr_viewer.settings.changes import changed, full_key, given_keys
from npr_viewer.settings.drafting import PaperKind
from npr_viewer.settings.fields import has_field
from npr_viewer.settings.parts import Selection, Selections
from npr_viewer.settings.styles import DEFAULT_STYLE, read_toml, resolve
from npr_viewer.settings.tree import SPECS, Settings

VERSION = 1
MOST_ENTRIES = 1000  # of each kind
LEAST_LETTER = 3.2  # in millimetres: 37 CFR 1.84(p)(3) and PCT Rule 11.13(h)
PATENT = {"lettering.size": 3.5, "assembly.balloons": False}
PATENT_PAPERS = ("A4", "Letter")
PAGES = (*outputs.PICTURES, *outputs.DRAWINGS)


def read_document(path: str | os.PathLike[str]) -> Document:
    """A mistake is a SettingsError that names its line."""
    path = Path(path)
    try:
        text, data = read_toml(path)
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None
    return document_of(data, Source(path, text))


def document_of(data: Mapping[str, Any], source: Source, model: Any = None) -> Document:
    """`model` stands in for the document's own, and may be in memory."""
    try:
        return _Reader(data, source, model).document()
    except RecursionError:
        raise source.mistake((), "its tables or lists are nested too deeply") from None


class _Reader:
    def __init__(self, data: Mapping[str, Any], source: Source, model: Any) -> None:
        self._numbers, self._next_number = dict[Place, int | None](), 1
        self.source, self.model = source._replace(numbers=self._numbers), model
        self.lists = {name: name.lower() for name in data if name.lower() in LISTS}
        self.data, self._warnings = data, dict[str, None]()
        if (version := data.get("version", VERSION)) not in (VERSION, f"{VERSION}") or version is True:
            message = f"version is {version!r:.20}, and this npr-viewer reads version {VERSION}"
            raise source.mistake(("version",), message)
        self.top = KeyTable(source, {k: v for k, v in data.items() if k not in self.lists}, "document", ())
        self.is_patent = self.top.values.get("standard") == "patent"

    def document(self) -> Document:
        top, source = self.top, self.source
        entries = sorted(self._entries(), key=lambda entry: list(LISTS.values()).index(entry.kind))
        if not entries:
            raise source.mistake((), "there is nothing to draw: add [[figures]], [[sheets]] or [[manuals]]")
        paper = top.values.get("paper") or PaperKind().parse("A4")
        if self.is_patent and paper.name.removesuffix("-portrait") not in PATENT_PAPERS:
            raise top.mistake("paper", f"a patent office takes upright A4 or letter, not {paper.name}")
        output = self._path(top.values.get("output", source.path.with_suffix(".pdf").name))
        numerals = self._path(top.values["numerals"]) if "numerals" in top.values else None
        if numerals and not numerals.lower().endswith(".csv"):
            raise top.mistake("numerals", "the name of the list of numerals must end in .csv")
        title, dpi = top.values.get("title", source.path.stem), top.values.get("dpi", 300)
        document = Document(source, tuple(entries), output, numerals, self.is_patent, paper, dpi, title)
        self._check_outputs(document)
        for message in self._warnings:
            warnings.warn(message, NprWarning, stacklevel=2)
        return document

    def _entries(self) -> list[Entry]:
        entries = []
        for spelt, name in self.lists.items():
            tables = self.data[spelt]
            if not isinstance(tables, list) or not all(isinstance(table, Mapping) for table in tables):
                raise self.source.mistake(
                    (spelt,), f"write each {LISTS[name]} as [[{name}]], in two brackets"
                )
            if len(tables) > MOST_ENTRIES:
                raise self.source.mistake((spelt,), f"a document has at most {MOST_ENTRIES} {name}")
            is_numbered = name == "figures" and any(map(self._takes_number, tables))
            for index, table in enumerate(tables):
                if is_numbered:
                    self._numbers[spelt, index] = self._next_number if self._takes_number(table) else None
                entries.append(self._entry(KeyTable(self.source, table, LISTS[name], (spelt, index)), index))
                self._next_number += bool(entries[-1].number) + len(entries[-1].numbered_details)
        return entries

    def _takes_number(self, figure: Mapping[str, Any]) -> bool:
        """Only a number that is printed is used up. It is known first, so that a mistake can give it."""
        own = {key.strip().lower(): value for key, value in figure.items()}
        caption = str(own.get("caption", self.top.values.get("caption", "")))
        return "output" not in own and (self.is_patent or has_field(caption, NUMBER_FIELD))

    def _entry(self, table: KeyTable, index: int) -> Entry:
        top, kind, values = self.top, table.kind, table.values
        given = {key: value for key, value in top.values.items() if key != "output"} | values
        if "model" not in given and self.model is None:
            raise table.mistake("", 'there is no model: write model = "FILE" here, or at the top')
        if kind == "manual" and "output" not in values:
            raise table.mistake("", 'a manual needs a file of its own, as in output = "manual.pdf"')
        output = self._path(values["output"]) if "output" in values else None
        usual = {"figure": "patent" if self.is_patent else DEFAULT_STYLE, "sheet": "line-art"}.get(kind)
        style = given.get("style", usual)
        style = self._path(style) if style and style.lower().endswith(".toml") else style
        with self.source.at((table if "style" in values else top).places.get("style", ())):
            base = resolve(style)
        changes, selections = self._changes(table, base)
        with self.source.at(table.place):
            settings = resolve(style, changes)
        with self.source.at(table.places.get("output", table.place)):
            if kind != "manual":
                made = outputs.kind_of(output, settings) if output else "drawing"
                settings = outputs.with_defaults_of(made, settings, changes)
            elif output:
                manuals.kind_of(output)
        if kind == "figure":
            self._check_figure(table, settings, output)
        caption = given.get("caption", f"FIG. {NUMBER_FIELD}" if self.is_patent else "")
        number = self._numbers.get(table.place)
        details = (
            n for n, x in enumerate(settings.notes) if x.kind == "detail" and (self.is_patent or not x.text)
        )
        return Entry(
            kind,  # type: ignore[arg-type]
            table.place,
            values.get("name") or (str(index + 1) if kind == "figure" else f"{kind}-{index + 1}"),
            self._model(given["model"]) if "model" in values or self.model is None else self.model,
            (table if "model" in values else top).places.get("model", ()),
            style,
            changes,
            tuple(given_keys(table.changes, settings)),
            settings,
            selections,
            output,
            caption,
            values.get("group") or None,
            given.get("per_page", 2 if values.get("group") else 1),
            values.get("new_page", False),
            number,
            tuple(details) if number and has_field(caption, NUMBER_FIELD) else (),
        )

    def _changes(
        self, table: KeyTable, base: Settings
    ) -> tuple[dict[str, Any], list[tuple[Place, tuple[Selection, ...]]]]:
        """What the top says of parts is not for an entry that has another model."""
        top, selections = self.top, list[tuple[Place, tuple[Selection, ...]]]()
        changes: dict[str, Any] = dict(PATENT) if self.is_patent and table.kind == "figure" else {}
        if table.kind != "figure":
            changes |= {f"drafting.{key}": top.values[key] for key in ("paper", "title") if key in top.values}
        models = {self._model(x.values["model"]) for x in (top, table) if "model" in x.values}
        for own in top, table:
            for name, value in own.changes.items():
                key = full_key(name) if name in SPECS else "shader.uniforms"
                of_parts = key in ADDED or isinstance(SPECS[key].kind, Selections)
                is_idle = key.startswith(("notes", "lettering.")) and table.kind != "figure"
                is_idle |= key.removeprefix("drafting.") in OF_SHEETS and table.kind == "figure"
                if own is top and (is_idle or (len(models) > 1 and (of_parts or key == "assembly.plan"))):
                    continue
                with self.source.at(own.places[name]):
                    alone = changed(base, {name: value})
                if key in alone.paths():
                    value = self._path(alone.paths()[key])
                if of_parts:
                    selections += _selections(own.places[name], key, alone.get(key))
                earlier = changes.pop(name, base.get(key))  # changes are applied in order
                changes[name] = (*earlier, *alone.get(key)) if key in ADDED else value
        return changes | ({"drafting.sheet": True} if table.kind == "sheet" else {}), selections

    def _check_figure(self, table: KeyTable, settings: Settings, output: str | None) -> None:
        def mistake(key: str, message: str) -> SettingsError:
            return (table if key in table.places else self.top).mistake(key, message)

        if output and (idle := table.values.keys() & {"caption", "group", "per_page", "new_page"}):
            raise mistake(min(idle), f"`{min(idle)}` is for a figure on the pages, which has no `output`")
        if not output and settings.drafting.sheet:
            raise mistake("drafting.sheet", "a drawing sheet is written as [[sheets]]")
        if not output and "drafting.paper" in table.changes:
            raise mistake("drafting.paper", "the pages have one `paper`, which must stand at the top")
        if not output and "image.size" in table.changes:
            raise mistake("image.size", "`size` is for a figure with an `output`: the pages have `per_page`")
        if not self.is_patent:
            return
        if settings.lettering.size < LEAST_LETTER:
            raise mistake("lettering.size", f"a patent's numerals are at least {LEAST_LETTER} mm high")
        if settings.lettering.parts == "balloons" or any(note.kind == "balloon" for note in settings.notes):
            key = "lettering.parts" if settings.lettering.parts == "balloons" else "notes"
            raise mistake(key, "a patent's numerals may not be circled: write numeral in place of balloon")
        if settings.shading.fill or settings.outline.color[:3] != (0, 0, 0):
            place = (table if "style" in table.values else self.top).places.get("style", table.place)
            message = "a patent office takes black lines with no colour or grey, as the style `patent` draws"
            self._warnings[self.source.where(place) + message] = None

    def _check_outputs(self, document: Document) -> None:
        output, suffix = document.output, Path(document.output).suffix.lower()
        if suffix not in PAGES:
            raise self.top.mistake("output", f"the name of the pages must end in {', '.join(PAGES)}")
        rest = output.replace(FIGURE_FIELD if FIGURE_FIELD in output else PAGE_FIELD, "")
        if "{" in Path(rest).name:
            raise self.top.mistake("output", f"the name may hold either {PAGE_FIELD} or {FIGURE_FIELD}")
        seen = {os.path.abspath(output)} if document.paged else set()  # noqa: PTH100
        names = set[str]()
        for entry in document.entries:
            if entry.output and os.path.abspath(entry.output) in seen:  # noqa: PTH100
                message = f"{entry.output} is written twice: give each output its own name"
                raise OutputError(f"{self.source.where((*entry.place, 'output'))}{message}")
            if entry.name.casefold() in names:
                raise self.source.mistake((*entry.place, "name"), f"the name {entry.name!r} is taken")
            seen.add(os.path.abspath(entry.output or output))  # noqa: PTH100
            names.add(entry.name.casefold())

    def _path(self, name: str) -> str:
        """A document that was written on Windows may part its folders with backslashes."""
        if "\0" in name or not name.strip():
            raise self.source.mistake((), f"{name!r:.60} is not a file's name")
        return os.fspath(self.source.path.parent / os.path.expanduser(name.replace("\\", "/")))  # noqa: PTH111

    def _model(self, name: str) -> str:
        """A bare word is a bundled model, unless there is such a file."""
        path = self._path(name)
        return name if name.isidentifier() and not os.path.lexists(path) else path


def _selections(place: Place, key: str, value: Any) -> list[tuple[Place, tuple[Selection, ...]]]:
    if key == "rules":
        return [((*place, index, "parts"), rule.parts) for index, rule in enumerate(value)]
    if key == "notes":
        return [
            ((*place, n, x), getattr(note, x)) for n, note in enumerate(value) for x in ("part", "to_part")
        ]
    return [(place, value)]
