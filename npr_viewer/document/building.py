"""Building a document: all is checked, then what has changed is drawn, and only then is anything written."""

# ruff: noqa: PTH100  (Path.absolute leaves ".." in)

import os
import re
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from npr_viewer.batch import outputs
from npr_viewer.batch.inputs import check_not_input, identities
from npr_viewer.batch.journal import digest, stamps
from npr_viewer.batch.manuals import Manual
from npr_viewer.document.entries import FIGURE_FIELD, PAGE_FIELD, Document, Entry
from npr_viewer.document.kept import Kept
from npr_viewer.document.source import Place
from npr_viewer.document.staged_files import StagedFiles
from npr_viewer.errors import OutputError
from npr_viewer.settings.changes import changed
from npr_viewer.settings.effects import warn_of_no_effect

if TYPE_CHECKING:
    from npr_viewer.document.pages import Cell, Pages
    from npr_viewer.page.page import Page
    from npr_viewer.scene.scene import Scene


class Built(NamedTuple):
    """What a build did."""

    written: list[Path]
    unchanged: list[Path]
    drawn: list[str]  # the names of the figures, sheets and manuals whose models had to be drawn


def build_document(
    document: Document, force: bool = False, keep: bool = True, loaded: "Scene | None" = None
) -> Built:
    """With `force`, everything is drawn again. Without `keep`, nothing is remembered for the next build.

    `loaded` is the document's only model, if that has been read already.
    """
    with closing(StagedFiles()) as staged:
        return _Build(document, Kept(document.path if keep else None, force), staged, loaded).run()


class _Job(NamedTuple):
    """Files that are made together: the pages with their list of numerals, or what one entry writes."""

    entries: list[Entry]
    output: str
    place: Place  # of its `output`
    recipe: str  # a digest of all that the document says of it

    @property
    def name(self) -> str:
        return os.path.abspath(self.output)


class _Build:
    def __init__(self, document: Document, kept: Kept, staged: StagedFiles, loaded: "Scene | None") -> None:
        self.document, self.source, self.kept, self.staged = document, document.source, kept, staged
        self.drawn, self._models = list[str](), dict[Any, "Scene"]()
        self._loaded = loaded

    def run(self) -> Built:
        jobs = self._jobs()
        due = [self._as_drawn(job) for job in jobs if not self.kept.is_current(job.name, job.recipe)]
        for entry in (entry for job in due for entry in job.entries):
            self._check(entry)
        # These are taken first, so that a model which is saved during the build counts as changed.
        sources = {job.name: stamps(x for each in job.entries for x in self._sources(each)) for job in due}
        shown = {job.name: self._own_file(job) if job.entries[0].output else self._pages(job) for job in due}
        files = {job.name: list(shown.get(job.name) or self._kept_files(job)) for job in jobs}
        read = [path for job in jobs for path in sources.get(job.name, self.kept.sources(job.name))]
        self._check_names(jobs, files, read)
        self.staged.move()
        every = [path for own in files.values() for path in own]
        wanted = identities(every)
        for job in due:
            for path in self.kept.files(job.name):
                if wanted.isdisjoint(identities([path])):  # such as the last page of a shrunken document
                    with suppress(OSError):
                        Path(path).unlink()
            self.kept.finish(job.name, job.recipe, sources[job.name], shown[job.name])
        unchanged = [Path(path) for path in every if path not in self.staged.files]
        return Built(list(map(Path, self.staged.files)), unchanged, self.drawn)

    def _jobs(self) -> list[_Job]:
        document, jobs = self.document, list[_Job]()
        if paged := document.paged:
            shared = document.is_patent, document.paper, document.dpi, document.title
            recipe = digest(
                shared, document.numerals and os.path.abspath(document.numerals), [x.recipe for x in paged]
            )
            jobs.append(_Job(_with_shared_scales(paged), document.output, ("output",), recipe))
        return jobs + [
            _Job([x], x.output, (*x.place, "output"), x.recipe) for x in document.entries if x.output
        ]

    def _as_drawn(self, job: _Job) -> _Job:
        """Pages that are DXF have its settings. A patent's need no scale."""
        if job.entries[0].output or not outputs.is_dxf(job.output):
            return job
        from npr_viewer.pipeline.dxf_drawing import dxf_settings
        from npr_viewer.settings.dxf import lines_alone

        entries = []
        for entry in job.entries:
            scene, settings = self._scene(entry), entry.settings
            is_fitted = self.document.is_patent and not settings.drafting.scale
            with self.source.at(entry.place):
                settings = lines_alone(settings) if is_fitted else dxf_settings(scene, settings)
            entries.append(replace(entry, settings=settings))
        return job._replace(entries=entries)

    def _kept_files(self, job: _Job) -> list[str]:
        """Named as a job that is done again would name them."""
        files = self.kept.files(job.name)
        return files if Path(job.output).is_absolute() else list(map(os.path.relpath, files))

    def _check_names(self, jobs: list[_Job], files: dict[str, list[str]], read: list[str]) -> None:
        """Letter case does not tell two files apart, as on Windows and macOS it would not."""
        inputs, seen = identities([*read, *[self.document.path] * bool(self.source.text)]), set[str]()
        for job in jobs:
            with self.source.at(job.place):
                for path in files[job.name]:
                    check_not_input(path, inputs)
                    if (whole := os.path.realpath(path).casefold()) in seen:
                        raise OutputError(f"{path} is written twice: give each output its own name")
                    seen.add(whole)

    def _scene(self, entry: Entry) -> "Scene":
        from npr_viewer.pipeline.library import load, prepare

        key = entry.model if isinstance(entry.model, str) else id(entry.model)
        if key not in self._models:
            with self.source.at(entry.model_place):
                self._models[key] = self._loaded or load(entry.model)
        return prepare(self._models[key], entry.settings)

    def _sources(self, entry: Entry) -> list[str | Path]:
        style = [entry.style] if str(entry.style).lower().endswith(".toml") else []
        return [*self._scene(entry).sources, *entry.settings.files().values(), *map(str, style)]

    def _check(self, entry: Entry) -> None:
        from npr_viewer.scene.selection import select

        scene, settings = self._scene(entry), entry.settings
        for place, selections in entry.selections:
            with self.source.at(place):
                select(scene, selections)
        if entry.kind != "manual":
            own = {key: entry.changes[key] for key in entry.own_keys if key in entry.changes}
            with self.source.at(entry.place):
                if entry.output:
                    outputs.warn_of_idle(own, [settings], entry.output)
                else:
                    warn_of_no_effect(own, [changed(settings, {"paper": self.document.paper})], "drawing")

    def _own_file(self, job: _Job) -> dict[str, str]:
        """Each file, with a digest of what it shows."""
        (entry,) = job.entries
        scene = self._scene(entry)

        def write(path: str) -> None:
            if entry.kind == "manual":
                Manual(scene, entry.style, entry.changes, warns_of=entry.own_keys).save(path)
            else:
                outputs.write(scene, entry.settings, path)

        with self.source.at(entry.place):
            files = self.staged.add(job.output, write)
        self.drawn.append(entry.name)
        return dict.fromkeys(files, job.recipe)

    def _pages(self, job: _Job) -> dict[str, str]:
        """Write the pages, and return a digest of each file's content. Unchanged files are not rewritten."""
        from npr_viewer.document.numerals import numerals_csv
        from npr_viewer.document.pages import Pages
        from npr_viewer.document.series import Series

        document, shown = self.document, dict[str, str]()
        figures = [entry for entry in job.entries if entry.kind == "figure"]
        pages = Pages(document, max((entry.settings.lettering.size for entry in figures), default=0))
        series = Series(figures, list(map(self._scene, figures)), pages, self.kept)
        cells = series.cells()
        self.drawn += series.drawn
        sheets = [(entry.name, *self._sheet(entry)) for entry in job.entries if entry.kind == "sheet"]
        self.kept.forget_unused()

        def add(path: str, key: str, write: Callable[[str], object]) -> None:
            shown[path] = key
            if not self.kept.shows(job.name, path, key):
                with self.source.at(job.place):
                    self.staged.add(path, write)

        for path, own in self._page_files(pages, cells, sheets).items():
            add(path, digest([key for _, key in own]), partial(self._save, [page for page, _ in own]))
        if document.numerals:
            data = numerals_csv(cells)
            add(document.numerals, digest(data), lambda path: Path(path).write_bytes(data))
        return shown

    def _page_files(
        self, pages: "Pages", cells: list["Cell"], sheets: list[tuple[str, "Page", str]]
    ) -> dict[str, list[tuple["Page", str]]]:
        """The pages of each file, with their digests. `sheets` also have their names."""
        output = self.document.output
        if FIGURE_FIELD in output:
            named = [(cell.name, pages.alone(cell), cell.key) for cell in cells] + sheets
            files = {output.replace(FIGURE_FIELD, _safe(name)): [(page, key)] for name, page, key in named}
            if len(files) < len(named):
                raise self.source.mistake(("output",), "two figures' names would make the same file's name")
            return files
        every = pages.flowed(cells) + [(page, key) for _, page, key in sheets]
        if PAGE_FIELD in output:
            numbers = [f"{n:0{len(str(len(every)))}}" for n in range(1, len(every) + 1)]
            return {output.replace(PAGE_FIELD, n): [page] for n, page in zip(numbers, every, strict=True)}
        if len(every) > 1 and not output.lower().endswith(".pdf"):
            hint = f"write a .pdf, or put {PAGE_FIELD} or {FIGURE_FIELD} in the name"
            raise self.source.mistake(("output",), f"there are {len(every)} pages: {hint}")
        return {output: every}

    def _sheet(self, entry: Entry) -> tuple["Page", str]:
        from npr_viewer.pipeline.output import make_drawing

        def draw() -> "Page":
            self.drawn.append(entry.name)
            return make_drawing(self._scene(entry), entry.settings).page

        key = digest(entry.recipe, stamps(self._sources(entry)))
        with self.source.at(entry.place):
            return self.kept.drawing(key, draw), key

    def _save(self, pages: list["Page"], path: str) -> None:
        from npr_viewer.page.plotting import plotted

        if Path(path).suffix.lower() in outputs.PICTURES:
            from npr_viewer.export.picture import Picture
            from npr_viewer.export.raster import rasterise

            width, height = (
                round(x * (pages[0].pixel or 1) * self.document.dpi / 25.4) for x in pages[0].size
            )
            Picture(rasterise(pages[0], size=(width, height))).save(path)
        elif len(pages) > 1:
            from npr_viewer.export.pdf import write_pdf

            write_pdf(pages, path)
        else:
            from npr_viewer.export.drawing import Drawing

            Drawing(plotted(pages[0])).save(path)


def _safe(name: str) -> str:
    """As part of a file's name, on any system."""
    return re.sub(r'[\0-\x1f<>:"/\\|?*]|^\.', "_", name)


def _with_shared_scales(entries: list[Entry]) -> list[Entry]:
    """A figure with no scale takes that of its group, and with it a parallel view."""
    scales = {x.group: own for x in entries if x.group and (own := x.settings.drafting.scale) is not None}
    return [
        replace(x, settings=changed(x.settings, {"scale": scales[x.group]}))
        if x.group in scales and x.settings.drafting.scale is None
        else x
        for x in entries
    ]
