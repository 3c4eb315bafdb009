"""Python values as C takes them. Each converter checks what ctypes would silently wrap or cut short."""

import ctypes
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar, overload

from gpualgo._errors import InvalidArgumentError
from gpualgo._native import Handle, Pointer, Struct

Name = TypeVar("Name", bound=str)
Options = TypeVar("Options", bound=Struct)

_OUTPUT_NUMBERS = (ctypes.c_int32, ctypes.c_int64, ctypes.c_double)


def wrong_type(value: object, name: str, wanted: str) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def _integer(bits: int) -> Callable[[Any, str], int]:
    least, greatest = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1

    def convert(value: Any, name: str) -> int:
        try:
            number = operator.index(value)
        except TypeError:
            raise wrong_type(value, name, "an integer") from None
        if not least <= number <= greatest:
            raise InvalidArgumentError(f"{name} is {number}, which does not fit {bits} bits")
        return number

    return convert


int32, int64 = _integer(32), _integer(64)


def double(value: Any, name: str) -> float:
    if not hasattr(value, "__float__"):
        raise wrong_type(value, name, "a number")
    return float(value)


def flag(value: Any, name: str) -> int:
    if value not in (True, False):
        raise InvalidArgumentError(f"{name} is {value!r}, but must be True or False")
    return int(value)


def character(value: Any, name: str) -> int:
    if not isinstance(value, str) or len(value) != 1:
        raise InvalidArgumentError(f"{name} is {value!r}, but must be one character")
    return ord(value)


def _whole(encoded: bytes, name: str) -> bytes:
    if b"\0" in encoded:
        raise InvalidArgumentError(f"{name} holds a null character")
    return encoded


def text(value: Any, name: str) -> bytes | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise wrong_type(value, name, "a str")
    return _whole(value.encode(errors="surrogateescape"), name)


def path(value: Any, name: str) -> bytes | None:
    return None if value is None else _whole(os.fsencode(value), name)


def column(value: Any, name: str) -> bytes | None:
    return text(value if isinstance(value, str) else str(int64(value, name)), name)


def words(value: Any, name: str) -> bytes | None:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return column(value, name)
    items = [column(item, name) or b"" for item in value]
    if any(b"," in item for item in items):
        raise InvalidArgumentError(f"an entry of {name} holds a comma; name such a column by its number")
    return b",".join(items)


def patterns(value: Any, name: str) -> bytes:
    """An entry may hold commas, as "X{1,*}" does: the library splits a list of patterns only outside braces."""
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
    return b",".join(column(item, name) or b"" for item in items)


def contents(value: Any, name: str) -> bytes:
    """What a file would hold, from text, bytes or an open file."""
    value = value.read() if hasattr(value, "read") else value
    if not isinstance(value, str | bytes | bytearray | memoryview):
        raise wrong_type(value, name, "text, bytes or an open file")
    return value.encode(errors="surrogateescape") if isinstance(value, str) else bytes(value)


def handle(value: Handle | None, name: str) -> int | None:
    return None if value is None else value.address


def pointer(value: Pointer, name: str) -> object:
    if isinstance(value, _OUTPUT_NUMBERS):
        return ctypes.byref(value)
    return getattr(value, "ctypes", value)


@overload
def decoded(value: bytes) -> str: ...
@overload
def decoded(value: None) -> None: ...
def decoded(value: bytes | None) -> str | None:
    return None if value is None else value.decode(errors="surrogateescape")


class Choices(Generic[Name]):
    """The values of a C enum, by their lower-case names."""

    def __init__(self, names: dict[int, Name]) -> None:
        self.names = names
        # The command spells them with hyphens.
        self._numbers = {each: number for number, name in names.items() for each in (name, name.replace("_", "-"))}

    def number(self, value: object, name: str) -> int:
        if not isinstance(value, str) or value not in self._numbers:
            choices = ", ".join(map(repr, self.names.values()))
            raise InvalidArgumentError(f"{name} is {value!r}, but must be one of {choices}")
        return self._numbers[value]

    def switch(self, value: object, name: str) -> int:
        """For an enum of "on", "off" and a default."""
        return self._numbers["on" if flag(value, name) else "off"]


def options(kind: type[Options], given: Mapping[str, object]) -> Options:
    """The struct for keyword arguments, among which None stands for the default."""
    struct = kind.create()
    for name, value in given.items():
        if name not in kind.converters:
            raise TypeError(f"unexpected option {name!r}; the options here include {', '.join(kind.converters)}")
        if value is not None:
            setattr(struct, name, kind.converters[name](value, name))
            if hasattr(kind, f"has_{name}"):
                setattr(struct, f"has_{name}", 1)
    return struct


def sized_bytes(write: Callable[[Pointer, int, ctypes.c_int64], None], terminated: bool = False) -> bytes:
    """Calls a function of (buffer, capacity, out_size) twice: for the size, then for the bytes."""
    size = ctypes.c_int64()
    write(None, 0, size)
    buffer = ctypes.create_string_buffer(size.value + terminated)
    write(buffer, len(buffer), size)
    return bytes(memoryview(buffer)[: size.value])
