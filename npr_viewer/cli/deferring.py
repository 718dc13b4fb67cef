"""Putting off the modules that libraries import and that a command seldom uses.

SciPy imports all of numpy's submodules, and PyGLM its type aliases. numpy writes docstrings, which no command
shows, and pyrr builds all its classes for one matrix. The standard library does the like.
"""

import sys
from _thread import allocate_lock
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

UNUSED = {"numpy.f2py", "numpy.testing", "numpy._typing", "pyglm.glm_typing"}
UNUSED |= {"numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars"}
UNUSED |= {"gettext", "glob", "ipaddress", "pickle", "platform", "textwrap", "tokenize"}
UNUSED |= {"shutil", "subprocess", "tempfile"}
BARE = {"pyrr"}  # packages of which only modules are imported, so that their own code need not run
# Names that are taken from those as their users are imported. numpy.linalg only annotates with its one, so
# any generic type does. Python has no translations of argparse's messages, so they need not be looked for.
PLACEHOLDERS: dict[str, dict[str, object]] = {
    "numpy._typing": {"NDArray": list},
    "gettext": {
        "gettext": lambda text: text,
        "ngettext": lambda one, more, n: one if n == 1 else more,
    },
}


class _StandIns:
    """A finder and a loader. `LazyLoader` runs a module at its second `import`, and is not thread-safe."""

    def __init__(self) -> None:
        self._deferred, self._lock = UNUSED | BARE, allocate_lock()

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in self._deferred or not (spec := PathFinder.find_spec(name, path)):
            return None
        spec.loader = None if name in BARE else self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary, empty module."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(PLACEHOLDERS.get(module.__name__, {}), __getattr__=partial(self._real, module))

    def _real(self, stand_in: ModuleType, attribute: str) -> object:
        if attribute == "__path__":  # every `from` import asks, and a package's stand-in has one
            raise AttributeError(attribute)
        name = stand_in.__name__
        with self._lock:
            if name in self._deferred:
                self._deferred.remove(name)
                del sys.modules[name]
                for placeholder in PLACEHOLDERS.get(name, ()):
                    delattr(stand_in, placeholder)
        return getattr(import_module(name), attribute)


def defer_unused_modules() -> None:
    """From now on, each of them runs only when one of its names is first used."""
    sys.meta_path.insert(0, _StandIns())
