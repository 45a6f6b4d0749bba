"""Keyword arguments as the command line's flags, whose definitions then parse them."""

import json
import keyword
import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal, TypedDict

from . import _native
from ._errors import UsageError

Kind = Literal["render", "map", "capture", "output", "load"]

# The output's options that also apply to an array.
_FOR_ARRAYS = {"region", "dpi", "threads", "tile", "memory"}
_MAP_FILES = {"embed", "heights", "crs"}


class Definition(TypedDict):
    name: str
    is_flag: bool
    repeats: bool
    choices: list[str]
    form: str | None
    help: str


@cache
def _all() -> dict[Kind, dict[str, Definition]]:
    sets = json.loads(_native.describe())
    for one in (one for listed in sets.values() for one in listed if keyword.iskeyword(one["name"])):
        one["name"] += "_"
    return {kind: {one["name"]: one for one in listed} for kind, listed in sets.items()}


def definitions(kind: Kind) -> dict[str, Definition]:
    return _all()[kind]


def given(options: Mapping[str, object]) -> dict[str, object]:
    """Without those that say nothing."""
    is_flag = {name for kind in _all().values() for name, one in kind.items() if one["is_flag"]}
    return {name: value for name, value in options.items() if not (value is None or (name in is_flag and not value))}


def for_files_only(options: Iterable[str]) -> list[str]:
    return [name for name in options if name in (definitions("output").keys() - _FOR_ARRAYS) | _MAP_FILES]


def flags(kind: Kind, options: Mapping[str, object], *, for_array: bool = False) -> list[str]:
    known = definitions(kind)
    for name in options.keys() - known.keys():
        from difflib import get_close_matches

        hint = "".join(f"; did you mean {match!r}?" for match in get_close_matches(name, known, n=1))
        raise TypeError(f"there is no option {name!r} here{hint}")
    options = given(options)
    if for_array and (idle := for_files_only(options)):
        raise UsageError(f"{idle[0]} applies only to files; give an output, or leave it out")
    return [flag for name, value in options.items() for flag in _spell(known[name], value)]


def _spell(definition: Definition, value: object) -> list[str]:
    name = definition["name"]
    flag = "--" + name.rstrip("_").replace("_", "-")
    if definition["is_flag"]:
        if value != 1:
            raise TypeError(f"{name} is True or False, not {value!r}")
        return [flag]
    if definition["repeats"] and isinstance(value, Mapping):
        return [f"{flag}={key}={text(item)}" for key, item in value.items()]
    if definition["repeats"] and isinstance(value, Iterable) and not isinstance(value, str):
        return [f"{flag}={text(item)}" for item in value]
    return [f"{flag}={text(value, {'size': 'x', 'viewport': 'x', 'shard': '/'}.get(name, ','))}"]


def text(value: object, between: str = ",") -> str:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, Iterable):
        parts = [text(part) for part in value]
        # Points are written 0,0,0:1,0,0.
        return (":" if any("," in part for part in parts) else between).join(parts)
    return str(value)
