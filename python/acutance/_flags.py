"""Keywords as the command line's flags, where each option is declared, checked and given its default."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _core

Flags: TypeAlias = tuple[str, ...]
Path: TypeAlias = str | os.PathLike[str]

# The keywords that are not spelled as their flags are.
FLAG_OF = {
    "edges": "edge",
    "lines": "line",
    "points": "point",
    "sines": "sine",
    "nodata": "src-nodata",
    "dst_nodata": "nodata",
    "dtype": "ot",
    "format": "of",
}
_KEYWORD_OF = {flag: keyword for keyword, flag in FLAG_OF.items()}
_WINDOWS = ("edges", "lines", "points", "sines")
# A flag in a message, with its placeholder or the value that is advised for it.
_NAMED_FLAG = r"(?<![\w/.-])--([a-z][a-z-]*)(?: <[^>]*>| (cpu|brovey|fast-ihs|richardson-lucy|magnitude|\d+M)\b)?"


def defaults(job: str) -> dict[str, Any]:
    """Each keyword of a job, with the library's default for it, or None."""
    return {_keyword(flag): int(value) if value and value.isdigit() else value for flag, value in _core.options(job)}


def flags(usual: Mapping[str, Any] | None = None, /, **options: Any) -> Flags:
    """The flags for ``options``, leaving out those that are None or as ``usual``.

    A list or an array repeats its flag, a tuple is one value with commas, and a mapping gives ``NAME=VALUE``.
    """
    given: list[str] = []
    for keyword, value in options.items():
        if value is None or value is False or (usual and isinstance(value, str) and value == usual.get(keyword)):
            continue
        flag = "--" + FLAG_OF.get(keyword, keyword.replace("_", "-"))
        values = _values(list(value) if keyword in _WINDOWS else value)
        given.extend([flag] if value is True else (f"{flag}={text}" for text in values))
    return tuple(given)


def _is_array(value: Any) -> bool:
    return hasattr(value, "ndim") and value.ndim > 0


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        return (f"{name}={('NO', 'YES')[item] if isinstance(item, bool) else item}" for name, item in value.items())
    return map(_text, value if isinstance(value, list) or _is_array(value) else [value])


def _text(value: Any) -> str:
    if isinstance(value, tuple | list) or _is_array(value):
        return ",".join(map(_text, value))
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    # A float32 would print only the digits that tell it from other float32.
    return str(value.item() if isinstance(value, np.generic | np.ndarray) else value)


def _keyword(flag: str) -> str:
    return _KEYWORD_OF.get(flag, flag.replace("-", "_"))


def reworded(message: str) -> str:
    """One of the library's messages, with keywords where it names flags."""

    def keyword(found: re.Match[str]) -> str:
        value = "True" if found[1] == "overwrite" else f'"{found[2]}"' if found[2] else ""
        return f"{_keyword(found[1])}={value}"

    message = re.split(r"\n\n(?:Usage:|For more information|  tip: to pass)", message.removeprefix("error: "))[0]
    return re.sub(_NAMED_FLAG, keyword, message).strip()
