"""GLSL sources, put together from shaders/ and the settings tree."""

import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from npr_viewer.settings.models import MODELS, MOST_BANDS
from npr_viewer.settings.tree import MOST_LIGHTS, SPECS, Settings

FOLDER = Path(import_module("npr_viewer.shaders").__path__[0])
TABLE_WIDTH = 4096

# A setting a.b of a kind that GLSL has is the uniform u_a_b, in any shader that names it.
SETTING_UNIFORMS = {"u_" + key.replace(".", "_"): key for key, spec in SPECS.items() if spec.kind.glsl}

_WORDS = [name.replace("-", "_") for name in MODELS]
CONSTANTS = {
    "TABLE_WIDTH": TABLE_WIDTH,
    "MOST_LIGHTS": MOST_LIGHTS,
    "MOST_BANDS": MOST_BANDS,
    "SHADE_BY_MODEL": " ".join(f"if (u_shader == MODEL_{w.upper()}) return shade_{w}(s);" for w in _WORDS),
    **{f"MODEL_{word.upper()}": number for number, word in enumerate(_WORDS)},
}


def setting_uniform(settings: Settings, name: str) -> Any:
    key = SETTING_UNIFORMS[name]
    return SPECS[key].kind.uniform(settings.get(key))


def source(name: str, defines: Mapping[str, int]) -> str:
    """A whole shader. A define that is False is left out."""
    body = _expanded(name)
    used = set(re.findall(r"\bu_\w+", body))
    lines = ["#version 330 core"]
    lines += [
        f"#define {k} {1 if v is True else v}" for k, v in {**CONSTANTS, **defines}.items() if v is not False
    ]
    lines += [f"uniform {SPECS[key].kind.glsl} {u};" for u, key in SETTING_UNIFORMS.items() if u in used]
    return "\n".join([*lines, body])


@cache
def _expanded(name: str) -> str:
    """A file with its includes, each of them once. moderngl's own includes do not nest."""
    seen = set()

    def expand(path: str) -> str:
        if path in seen:
            return ""
        seen.add(path)
        text = (FOLDER / path).read_text("utf-8")
        code = re.sub(r"//.*", "", text)  # some drivers refuse a character outside ASCII even in a comment
        return re.sub(r'#include "(.+)"', lambda match: expand(match[1]), code)

    return expand(name)
