"""Putting off the modules that libraries import and never use.

SciPy imports all of numpy's submodules, and PyGLM its type aliases. Each costs a tenth of a short command.
numpy also writes docstrings, which no command shows, and pyrr builds all its classes for one matrix.
The standard library imports `ipaddress` and `platform` for URLs and ids that a drawing does not make.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder

UNUSED = {"numpy.f2py", "numpy.testing", "pyglm.glm_typing"}
UNUSED |= {"numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars", "ipaddress", "platform"}
BARE = {"pyrr"}  # packages of which only modules are imported, so that their own code need not run


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in (*UNUSED, *BARE) or not (spec := PathFinder.find_spec(name, path)) or not spec.loader:
            return None
        from importlib.util import LazyLoader

        spec.loader = None if name in BARE else LazyLoader(spec.loader)
        return spec


def defer_unused_modules() -> None:
    """From now on, each of them runs only when one of its names is first used."""
    sys.meta_path.insert(0, _Finder())
