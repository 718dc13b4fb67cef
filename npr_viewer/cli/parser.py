"""The command line's grammar. Options come from the settings tree."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from npr_viewer import __version__
from npr_viewer.errors import SettingsError
from npr_viewer.settings.kinds import Several, Switch, Unless, nearest
from npr_viewer.settings.styles import DEFAULT_STYLE
from npr_viewer.settings.tree import OPTIONS, SPECS

COMMANDS = {
    "render": ("MODEL... -o OUT [options]", "write a picture or a drawing; needs no display"),
    "manual": ("MODEL -o OUT [options]", "write assembly instructions (.pdf), or their plan (.json)"),
    "filter": ("IMAGE -o OUT [options]", "redraw a photograph in a style"),
    "info": ("[MODEL] [--json]", "say what was read; with no model, name the OpenGL driver"),
    "styles": ("[--json]", "list the styles"),
}
EXAMPLES = """examples:
  npr-viewer bunny.obj
  npr-viewer render teapot -o teapot.png
  npr-viewer render part.stl --style gooch --view iso --ortho --size 2400x1800 -o part.png
  npr-viewer render a.glb b.glb --background transparent --set toon.bands=3 -o "out/{name}.webp"
  npr-viewer render bracket --style patent --view iso --ortho -o figure.svg
  npr-viewer render assembly --style technical --explode 1 -o exploded.png
  npr-viewer manual assembly -o manual.pdf
"""


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str | None) -> None:
        if command:
            usage, about = f"npr-viewer {command} {COMMANDS[command][0]}", COMMANDS[command][1]
        else:
            lines = [f"npr-viewer {name} {syntax}" for name, (syntax, _) in COMMANDS.items()]
            usage = "\n       ".join(["npr-viewer [MODEL...] [options]", *lines])
            about = "Turn a 3D model into an illustration. With no command, open a window.\n\n"
            about += "commands:\n" + "".join(f"  {name:8}{text}\n" for name, (_, text) in COMMANDS.items())
        super().__init__(
            "npr-viewer",
            usage,
            about,
            EXAMPLES,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self.flags: list[str] = []

    def option(self, *flags: str, **details: Any) -> None:
        self.flags += flags
        self.add_argument(*flags, **details)

    def error(self, message: str) -> NoReturn:
        raise SettingsError(f"{message} (see --help)")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The result has `command` (None for the window) and, where they apply, `style` and `changes`."""
    command = words[0] if words and words[0] in COMMANDS else None
    parser = Parser(command)
    parser.option("--version", action="version", version=f"npr-viewer {__version__}")
    if command != "styles":
        parser.add_argument(
            "models", nargs="*", metavar="MODEL", help="a file, or a bundled model such as teapot"
        )
    if command in ("render", "manual", "filter"):
        parser.option("-o", "--output", required=True, metavar="OUT", help=_OUTPUT_HELP[command])
    if command in ("info", "styles"):
        parser.option("--json", action="store_true", help="print JSON")
    if command != "styles":
        _add_settings(parser, ["split", "up"] if command == "info" else list(OPTIONS))

    arguments, unknown = parser.parse_known_intermixed_args(
        _joined_negatives(words[1:] if command else words)
    )
    if unknown:
        flag = unknown[0].partition("=")[0]
        hint = (
            "write a file with `npr-viewer render`"
            if flag in ("-o", "--output")
            else nearest(flag, parser.flags)
        )
        raise SettingsError(f"there is no option {flag}: {hint}")
    if (command in ("render", "manual", "filter") and not arguments.models) or (
        command in ("manual", "filter", "info") and len(arguments.models) > 1
    ):
        parser.error(f"usage: {parser.usage}")
    arguments.command, arguments.changes = command, _changes(arguments)
    return arguments


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


_OUTPUT_HELP = {
    "render": ".png, .jpg, .webp, .svg or .pdf; {name} stands for each model's name",
    "manual": ".pdf or .json",
    "filter": ".png, .jpg or .webp",
}


def _add_settings(parser: Parser, options: list[str]) -> None:
    if options == list(OPTIONS):
        about = f"a name from `npr-viewer styles`, or saved settings (default: {DEFAULT_STYLE})"
        parser.option("--style", default=DEFAULT_STYLE, metavar="NAME|FILE.toml", help=about)
    for option in options:
        kind, about, _ = SPECS[OPTIONS[option]]
        about = about.replace("%", "%%")
        if isinstance(kind, Switch):
            parser.option(flag(option), action="store_const", const=True, help=about)
        elif isinstance(kind, Several):
            parser.option(flag(option), action="append", metavar=kind.each.syntax, help=about)
        else:
            parser.option(
                flag(option), metavar=(kind.kind if isinstance(kind, Unless) else kind).syntax, help=about
            )
    if options == list(OPTIONS):
        parser.option(
            "--set", action="append", metavar="KEY=VALUE", help="any other setting, such as toon.bands=3"
        )


def _changes(arguments: argparse.Namespace) -> dict[str, Any]:
    given = vars(arguments)
    changes = {option: given[option] for option in OPTIONS if given.get(option) is not None}
    for pair in given.get("set") or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise SettingsError(f"--set takes KEY=VALUE, such as toon.bands=3, not {pair!r}")
        changes[key] = value
    return changes


def _joined_negatives(words: Sequence[str]) -> list[str]:
    """argparse would take the -30,20 of `--view -30,20` for an option."""
    result: list[str] = []
    for word in words:
        if result and re.fullmatch(r"--[\w-]+", result[-1]) and re.match(r"-\.?\d", word):
            result[-1] += f"={word}"
        else:
            result.append(word)
    return result
