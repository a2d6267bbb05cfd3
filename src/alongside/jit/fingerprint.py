"""A hash of all that decides what a kernel computes, and of nothing else: not docstrings or line numbers."""

import hashlib
from collections.abc import Iterator
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types

_PLAIN = int | float | complex | str | bytes | slice | None


def fingerprint(value: Any) -> str:
    """Hash a function with all the functions and constants that it can reach, or a tuple of values."""
    return hashlib.sha256("\n".join(_describe(value, {})).encode()).hexdigest()[:20]


def _describe(value: Any, seen: dict[FunctionType, int]) -> Iterator[str]:
    """Lines of text that identify `value`. Lists and dicts give no lines: compiled code cannot use them."""
    options, value = getattr(value, "targetoptions", None), getattr(value, "py_func", value)
    if isinstance(value, FunctionType):
        yield f"{value.__module__}.{value.__qualname__} {options} {seen.get(value)}"
        if value not in seen and (options is not None or not seen):  # Numba has its own form of any other
            seen[value] = len(seen)
            yield from _describe_function(value, seen)
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', len(value))}"
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, types.Type):  # its name leaves out the fields of a NamedTuple
        yield f"{value} {getattr(getattr(value, 'instance_class', None), '_fields', '')}"
        yield from _describe(tuple(value) if isinstance(value, types.BaseTuple) else (), seen)
    elif isinstance(value, np.ndarray | np.generic):
        yield f"{value.dtype!r} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, _PLAIN | np.dtype | Enum):
        yield repr(value)
    elif isinstance(value, frozenset):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, type):
        yield f"{value.__name__} {getattr(value, '_fields', '')}"
        parts = getattr(value, "_field_defaults", None) or getattr(value, "__members__", {})
        yield from _describe(tuple(parts.items()), seen)
    elif callable(value):  # such as `math.sin`, imported under a name of its own
        yield getattr(value, "__name__", "")


def _describe_function(function: FunctionType, seen: dict[FunctionType, int]) -> Iterator[str]:
    codes, names = [function.__code__], dict[str, None]()
    for code in codes:  # its own, and that of the functions and comprehensions in it
        codes += [one for one in code.co_consts if isinstance(one, CodeType)]
        names |= dict.fromkeys(code.co_names)
        yield f"{code.co_code.hex()} {code.co_names} {code.co_varnames} {code.co_argcount}"
        yield from _describe(tuple(None if one is function.__doc__ else one for one in code.co_consts), seen)
    used = [cell.cell_contents for cell in function.__closure__ or ()]
    used += [function.__globals__[name] for name in names if name in function.__globals__]
    for value in used:  # which grows by what is read from modules
        if isinstance(value, ModuleType):
            yield value.__name__
            if _package(value.__name__) == _package(function.__module__):
                found = (vars(value).get(name) for name in names)
                used += [one for one in found if not (isinstance(one, ModuleType) and _is_in(one, used))]
    yield from _describe((*used, function.__defaults__, *(function.__kwdefaults__ or {}).items()), seen)


def _package(module: str) -> str:
    return module.partition(".")[0]


def _is_in(value: object, values: list[object]) -> bool:
    return any(value is one for one in values)
