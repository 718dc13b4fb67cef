"""The keys that each of a document's tables may have, and a hint for one that is unknown."""

from collections.abc import Mapping
from typing import Any

from npr_viewer.document.entries import NUMBER_FIELD
from npr_viewer.document.source import Place, Source
from npr_viewer.errors import SettingsError
from npr_viewer.settings.changes import normal_key
from npr_viewer.settings.drafting import PaperKind
from npr_viewer.settings.fields import check_fields
from npr_viewer.settings.kinds import Choice, File, Integer, Kind, Number, Switch, flatten, nearest
from npr_viewer.settings.notes import NOTE_KEYS, Words
from npr_viewer.settings.tree import OPTIONS, SPECS

LISTS = {"figures": "figure", "sheets": "sheet", "manuals": "manual"}


class _Caption(Words):
    def parse(self, value: Any) -> str:
        check_fields(text := super().parse(value), NUMBER_FIELD)
        return text


_SHARED: dict[str, Kind] = {"model": File(), "style": File(), "output": File()}
_LAYOUT: dict[str, Kind] = {"caption": _Caption(), "per_page": Integer(1, 24)}
# The keys of each table that are not settings.
KEYS: dict[str, dict[str, Kind]] = {
    "document": _SHARED
    | _LAYOUT
    | {
        "version": Kind(),
        "standard": Choice("plain", "patent"),
        "numerals": File(),
        "paper": PaperKind(),
        "dpi": Number(150, 1200),
        "title": Words(),
    },
    "figure": _SHARED | _LAYOUT | {"name": Words(), "group": Words(), "new_page": Switch()},
    "sheet": _SHARED | {"name": Words()},
    "manual": _SHARED | {"name": Words()},
}
# Settings of the section `drafting` that a sheet, or the top for every sheet, may give by their short names.
OF_SHEETS = (
    "title",
    "number",
    "revision",
    "date",
    "author",
    "material",
    "projection",
    "views",
    "dimensions",
    "parts_list",
)
ADDED = ("rules", "notes")  # an entry's own follow the document's, and do not replace them


class KeyTable:
    """One table's own keys, and its changes to the settings, each with its place."""

    def __init__(self, source: Source, data: Mapping[str, Any], kind: str, place: Place) -> None:
        self.source, self.place, self.kind = source, place, kind
        self.values, self.changes, self.places = dict[str, Any](), dict[str, Any](), dict[str, Place]()
        for name, value in data.items():
            key = name.strip().lower().replace("-", "_")
            if key in KEYS[kind] and not (isinstance(value, Mapping) and key in ("model", "paper")):
                self.places[key] = (*place, name)
                try:
                    self.values[key] = KEYS[kind][key].parse(value)
                except (ValueError, TypeError) as error:
                    raise self.mistake(key, f"{name} cannot be {value!r:.60}: {error}") from None
            elif key == "set" and isinstance(value, Mapping):
                self._add_changes(value, (*place, name))
            else:
                self._add_changes({key: value}, place, name)

    @property
    def _short_names(self) -> tuple[str, ...]:
        return (
            "units",
            *{"document": OF_SHEETS, "sheet": OF_SHEETS, "manual": ("title",)}.get(self.kind, ()),
        )

    def mistake(self, key: str, message: str) -> SettingsError:
        return self.source.mistake(self.places.get(key, self.place), message)

    def _add_changes(self, data: Mapping[str, Any], place: Place, spelt: str | None = None) -> None:
        for name, value in flatten(data).items():
            own = (*place, name if "." in name else spelt or name)
            key = f"drafting.{name}" if name in self._short_names else normal_key(name)
            if key not in SPECS and not key.startswith("shader.uniforms."):
                raise self.source.mistake(own, self._unknown(name))
            if key in self.changes:
                raise self.source.mistake(own, f"{name} is given twice, in two spellings")
            self.changes[key], self.places[key] = value, own

    def _unknown(self, name: str) -> str:
        head = name.partition(".")[0]
        if head in LISTS or (self.kind != "document" and name in KEYS["document"]):
            return f"`{head}` must stand at the top, above the first [table]"
        if name in KEYS["figure"]:
            return f"`{name}` belongs in a [[figures]] table"
        if name in NOTE_KEYS or name == "parts":
            table = f"{self.kind}s." * (self.kind != "document") + ("rules" if name == "parts" else "notes")
            return f"`{name}` belongs in a [[{table}]] table"
        if name in OF_SHEETS:
            return f"`{name}` belongs in a [[sheets]] table"
        if (last := name.rpartition(".")[2]) in KEYS[self.kind] and "." in name:
            return f"`{last}` must stand above [{head}]"
        if same_ending := [key for key in SPECS if key.endswith(f".{name}")]:
            return f"there is no key {name!r:.60}: did you mean {same_ending[0]!r}?"
        known = [
            *KEYS[self.kind],
            *(LISTS if self.kind == "document" else ()),
            *self._short_names,
            *OPTIONS,
            *SPECS,
        ]
        word = head if head + "s" in (*LISTS, *ADDED) else name
        return f"there is no key {word!r:.60}: {nearest(word, known)}"
