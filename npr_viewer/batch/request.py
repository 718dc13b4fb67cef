"""What `render` is asked for: each model in each style and view, and the file that each goes to."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from npr_viewer.batch.names import find_models, folded, stem, unique_names
from npr_viewer.batch.outputs import kind_of, with_defaults_of
from npr_viewer.errors import ModelError, SettingsError
from npr_viewer.settings.catalogue import style_names
from npr_viewer.settings.changes import changed
from npr_viewer.settings.styles import resolve
from npr_viewer.settings.tree import SPECS, Settings


class Variant(NamedTuple):
    """One style from one view."""

    style: str
    view: str
    settings: Settings


class OutputFile(NamedTuple):
    path: str
    variant: Variant


@dataclass(frozen=True)
class BatchRequest:
    models: dict[str, str]  # each one's name, by its path
    variants: list[Variant]
    pattern: str
    unsearched: list[ModelError]

    @classmethod
    def of(
        cls,
        inputs: Sequence[str],
        pattern: str,
        styles: Sequence[str],
        views: Sequence[str],
        changes: Mapping[str, Any],
        contact: bool = False,
    ) -> "BatchRequest":
        variants = list(_variants(styles, views, changes, pattern, contact))
        models, unsearched = find_models(inputs)
        return cls(models, variants, pattern, unsearched)

    def outputs(self, model: str) -> list[OutputFile]:
        name = self.models[model]
        return [
            OutputFile(self._path(name=name, style=variant.style, view=variant.view), variant)
            for variant in self.variants
        ]

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many values each of the pattern's fields takes."""
        styles, views = (
            {variant.style for variant in self.variants},
            {variant.view for variant in self.variants},
        )
        return {"name": len(self.models), "style": len(styles), "view": len(views)}

    def check_distinct(self) -> None:
        """Raise, if two outputs would be one file."""
        for field in set(re.findall(r"\{([a-z]+)\}", self.pattern)) - {*self.counts, "frame"}:
            raise SettingsError(
                f"-o has no field {{{field}}}: it has {{name}}, {{style}}, {{view}} and {{frame}}"
            )
        for field, count in self.counts.items():
            if count > 1 and f"{{{field}}}" not in self.pattern:
                things = "models" if field == "name" else f"{field}s"
                example = f"out/{{{field}}}{os.path.splitext(self.pattern)[1]}"  # noqa: PTH122
                raise SettingsError(
                    f'{count} {things} need {{{field}}} in the output, as in -o "{example}", or --contact'
                )
        seen = set()
        for path, _ in (output for model in self.models for output in self.outputs(model)):
            if (key := folded(os.path.normpath(path))) in seen:
                raise SettingsError(f"{path}: two outputs would have this name; part the fields of -o with /")
            seen.add(key)

    def _path(self, **fields: str) -> str:
        return re.sub(r"\{(name|style|view)\}", lambda match: fields[match[1]], self.pattern)


def _variants(
    styles: Sequence[str], views: Sequence[str], changes: Mapping[str, Any], pattern: str, contact: bool
) -> Iterator[Variant]:
    styles = [name for style in styles for name in (style_names() if style == "all" else [style])]
    for style, name in unique_names({style: stem(style) for style in styles}).items():
        base = resolve(style, changes)
        if contact and base.motion.plays:  # a contact sheet is a still in any format
            base = changed(base, {"time": 0})
        base = with_defaults_of(kind_of(pattern, base), base, changes)
        viewed = [changed(base, {"view": view}) for view in views] or [base]
        for view, settings in {SPECS["camera.view"].kind.text(s.camera.view): s for s in viewed}.items():
            yield Variant(name, view, settings)
