"""Results, which have the keys of the command line's JSON."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np


class Record(Mapping[str, Any]):
    """Named figures, by key or as attributes. Lists of numbers are arrays, and objects are records.

    >>> scores = Record('{"ergas": 2.5, "shift": [0.5, -1]}')
    >>> scores.ergas, scores["shift"]
    (2.5, array([ 0.5, -1. ]))
    """

    def __init__(self, fields: str | dict[str, Any]) -> None:
        self._parsed = json.loads(fields) if isinstance(fields, str) else fields
        self._fields = {key: _converted(value) for key, value in self._parsed.items()}

    def __eq__(self, other: object) -> bool:
        # Lists compare as wholes, which arrays do not.
        return bool(self._parsed == (other._parsed if isinstance(other, Record) else other))

    def __getitem__(self, key: str) -> Any:
        return self._fields[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"{type(self).__name__} has no {name!r}")
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        with np.printoptions(threshold=6, edgeitems=2, precision=4):
            return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self.items())})"


def _converted(value: Any) -> Any:
    if isinstance(value, dict):
        return Record(value)
    if not isinstance(value, list):
        return value
    items = [_converted(item) for item in value]
    is_numeric = bool(items) and all(isinstance(item, int | float) for item in items)
    return np.array(items) if is_numeric else items
