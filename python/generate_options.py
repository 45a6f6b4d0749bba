"""Prints gigashot/_options.py, the types of the keyword arguments, from the installed package's definitions."""

import json
import subprocess
import sys
import textwrap

from gigashot._flags import Definition, Kind, definitions

HEAD = '''\
"""The keyword arguments. Made by .ci/generate from the command's definitions; do not edit."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal, SupportsFloat, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = Path | SupportsFloat | Iterable[SupportsFloat] | Iterable[Iterable[SupportsFloat]]
"""Text as on the command line, or its numbers."""
'''

CLASSES: list[tuple[Kind, str, list[Kind]]] = [
    ("load", "LoadOptions", []),
    ("output", "OutputOptions", []),
    ("render", "RenderOptions", ["load", "output"]),
    ("map", "MapOptions", ["load", "output"]),
    ("capture", "CaptureOptions", ["output"]),
]


def type_of(option: Definition) -> str:
    if option["is_flag"]:
        return "bool"
    if option["repeats"]:
        return "Path | Iterable[Path]" + (" | Mapping[str, str]" if "=" in (option["form"] or "") else "")
    if not option["choices"]:
        return "Value"
    choices = ", ".join(choice if choice.isdigit() else json.dumps(choice) for choice in option["choices"])
    return f"Literal[{choices}]" + (" | bool" if {"on", "off"} <= set(option["choices"]) else "")


def field(option: Definition) -> str:
    form = "" if option["is_flag"] or option["choices"] else f"{option['form']}: "
    words = f'"""{form}{option["help"]}."""'.replace("\\", "\\\\")
    summary = textwrap.fill(words, 120, initial_indent="    ", subsequent_indent="    ")
    return f"    {option['name']}: {type_of(option)} | None\n{summary}\n"


def source() -> str:
    names = {kind: name for kind, name, _ in CLASSES}
    text = HEAD
    for kind, name, parents in CLASSES:
        inherited = {option for parent in parents for option in definitions(parent)}
        text += f"\n\nclass {name}({', '.join(names[parent] for parent in parents) or 'TypedDict'}, total=False):\n"
        text += "".join(field(option) for key, option in definitions(kind).items() if key not in inherited)
    formatter = [sys.executable, "-m", "ruff", "format", "--isolated", "--line-length=120", "-"]
    return subprocess.check_output(formatter, input=text, encoding="utf-8")


if __name__ == "__main__":
    print(source(), end="")
