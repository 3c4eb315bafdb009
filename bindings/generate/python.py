"""Writes the part of the Python package that follows from the C headers.

    python -m generate.python ../include/gpualgo OUT

OUT/types.py is public: an enum becomes a Literal, an options struct a TypedDict, and a struct that the library fills a
frozen dataclass. OUT/_c.py has the ctypes structs and a typed function for each C function, which checks its arguments,
raises for a status, and returns the handle, record or text that the C function gives through a pointer.
"""

import keyword
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .interface import CType, Enum, Field, Function, Interface, Struct, read_interface

NOTICE = "Generated from the C headers by bindings/generate/python.py."
NUMBERS = {"int32_t": ("int", "int32"), "int64_t": ("int", "int64"), "double": ("float", "double")}
TEXT = CType("char", pointers=1, const=True)

TYPES_HEAD = f'''"""The choices, options and records of the three engines.

{NOTICE}
"""

import dataclasses
import os
from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

StrPath: TypeAlias = str | os.PathLike[str]
'''

NATIVE_HEAD = f'''"""The C API. {NOTICE}"""

import ctypes
from collections.abc import Mapping

from gpualgo import _convert, _native, types
from gpualgo._native import Handle, Pointer


def _failure(status: int) -> Exception:
    return _native.error(gpualgo_status_t.names[status], gpualgo_last_error() or "")
'''


def class_name(c_name: str) -> str:
    return c_name.removeprefix("gpualgo_").removesuffix("_t").title().replace("_", "")


def identifier(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def docstring(*paragraphs: str, indent: str = "    ") -> str:
    wrapped = (textwrap.fill(each, 112, subsequent_indent="  " * each.startswith("- ")) for each in paragraphs if each)
    text = "\n\n".join(wrapped).replace("\\", "\\\\").replace('"""', "'''")
    return textwrap.indent(f'"""{text}\n"""', indent)


def is_flag(field: Field) -> bool:
    return field.doc.startswith(("Not 0", "1 if"))


def is_path(name: str) -> bool:
    return name == "path" or name.endswith("_path")


@dataclass(frozen=True)
class Value:
    """A C type as Python sees it. `converter` names a function of (value, name for errors) that gives the C value."""

    annotation: str
    converter: str


@dataclass(frozen=True)
class Output:
    """A pointer through which a C function gives a result: what to point it at, and how to read that afterwards."""

    annotation: str
    empty: str
    result: str


class Emitter:
    def __init__(self, api: Interface) -> None:
        self.api = api

    def ctype(self, kind: CType) -> str:
        if kind.length:
            return f"ctypes.c_char * {kind.length}"
        if kind == TEXT:
            return "ctypes.c_char_p"
        if kind.pointers or kind.name in self.api.callbacks:
            return "ctypes.c_void_p"
        if kind.name == "void":
            return "None"
        return "ctypes.c_int32" if kind.name in self.api.enums else f"ctypes.c_{NUMBERS[kind.name][1]}"

    def value(self, name: str, kind: CType, module: str = "") -> Value:
        if kind == TEXT or kind.length:
            return Value(f"{module}StrPath", "_convert.path") if is_path(name) else Value("str", "_convert.text")
        if kind.name in self.api.handles:
            return Value("Handle", "_convert.handle")
        if kind.name in self.api.structs:
            return Value(kind.name, "")
        if kind.pointers or kind.name in self.api.callbacks:
            return Value("Pointer", "_convert.pointer")
        if kind.name in self.api.enums:
            return Value(module + class_name(kind.name), f"{kind.name}.number")
        return Value(NUMBERS[kind.name][0], f"_convert.{NUMBERS[kind.name][1]}")

    def option(self, field: Field) -> Value:
        """The header's wording tells what a plain integer or string stands for."""
        if is_flag(field):
            return Value("bool", "_convert.flag")
        if (enum := self.api.enums.get(field.type.name)) and {"ON", "OFF"} < {each.short_name for each in enum.values}:
            return Value("bool", f"{enum.name}.switch")
        if field.type == TEXT and field.doc.startswith("Patterns of"):
            return Value("str | Sequence[str | int]", "_convert.patterns")
        if field.type == TEXT and "separated by commas" in field.doc and field.name.endswith("s"):
            return Value("str | Sequence[str | int]", "_convert.words")
        if field.type == TEXT and field.name.endswith("column"):
            return Value("str | int", "_convert.column")
        if field.type.name == "int32_t" and "'.'" in field.doc:
            return Value("str", "_convert.character")
        named = next((name for name in self.api.enums if field.doc.startswith(f"A {name}")), None)
        return self.value(field.name, CType(named) if named else field.type)

    def from_c(self, expression: str, kind: CType) -> str:
        if kind == TEXT or kind.length:
            return f"_convert.decoded({expression})"
        return f"{kind.name}.names[{expression}]" if kind.name in self.api.enums else expression

    def is_record(self, struct: Struct) -> bool:
        return not struct.is_options and all(field.type == TEXT or not field.type.pointers for field in struct.fields)

    def package_fields(self, struct: Struct) -> list[Field]:
        """The options that the package sets itself: where an array lives, and handles."""
        return [field for field in struct.fields if field.type.name in ("gpualgo_memory_t", *self.api.handles)]

    def user_fields(self, struct: Struct) -> list[Field]:
        """A field `has_x` is left out: giving `x` sets it."""
        implied = {f"has_{field.name}" for field in struct.fields}
        own = self.package_fields(struct)
        return [field for field in struct.public_fields if field not in own and field.name not in implied]

    def literal(self, enum: Enum) -> Iterator[str]:
        yield f"{class_name(enum.name)}: TypeAlias = Literal{[value.short_name.lower() for value in enum.values]}"
        choices = (f"- {value.short_name.lower()}: {value.doc}" for value in enum.values if value.doc)
        yield docstring(enum.doc, *choices, indent="")

    def describe(self, field: Field) -> str:
        enum = None if self.option(field).annotation == "bool" else self.api.enums.get(field.type.name)
        choices = f" One of: {', '.join(value.short_name.lower() for value in enum.values)}." if enum else ""
        return f"- {field.name}: {field.doc.replace('Not 0', 'If true').replace('NULL', 'None')}{choices}"

    def options_class(self, struct: Struct) -> Iterator[str]:
        fields = self.user_fields(struct)
        yield f"class {class_name(struct.name)}(TypedDict, total=False):"
        yield docstring(struct.doc, *map(self.describe, fields))
        yield from (f"    {field.name}: {self.option(field).annotation} | None" for field in fields)

    def record_class(self, struct: Struct) -> Iterator[str]:
        yield f"@dataclasses.dataclass(frozen=True)\nclass {class_name(struct.name)}:"
        yield docstring(struct.doc, *map(self.describe, struct.public_fields))
        for field in struct.public_fields:
            if field.type == TEXT or field.type.length:
                annotation = "str" if field.type.length else "str | None"
            else:
                annotation = "bool" if is_flag(field) else self.value(field.name, field.type).annotation
            yield f"    {identifier(field.name)}: {annotation}"

    def types_module(self) -> Iterator[str]:
        yield TYPES_HEAD
        for enum in self.api.enums.values():
            yield "\n".join(self.literal(enum))
        for struct in self.api.structs.values():
            if struct.is_options:
                yield "\n".join(self.options_class(struct))
            elif self.is_record(struct):
                yield "\n".join(self.record_class(struct))

    def structure(self, struct: Struct) -> Iterator[str]:
        yield f"class {struct.name}(_native.Struct):\n    _fields_ = ("
        yield from (f"        ({field.name!r}, {self.ctype(field.type)})," for field in struct.fields)
        yield "    )"
        if self.is_record(struct):
            record = f"types.{class_name(struct.name)}"
            yield f"\n    def record(self) -> {record}:\n        return {record}("
            for field in struct.public_fields:
                read = self.from_c(f"self.{field.name}", field.type)
                yield f"            {f'bool({read})' if is_flag(field) else read},"
            yield "        )"
        elif struct.is_options:
            yield "    converters = {"
            yield from (f"        {each.name!r}: {self.option(each).converter}," for each in self.user_fields(struct))
            yield "    }"
            yield from self.options_function(struct)

    def options_function(self, struct: Struct) -> Iterator[str]:
        own = [(field.name, self.value(field.name, field.type, "types.")) for field in self.package_fields(struct)]
        parameters = "".join(f", {name}: {value.annotation} | None = None" for name, value in own)
        yield f"\n\ndef {struct.name.removesuffix('_t')}(given: Mapping[str, object]{parameters}) -> {struct.name}:"
        yield f"    options = _convert.options({struct.name}, given)"
        for name, value in own:
            yield f"    if {name} is not None:\n        options.{name} = {value.converter}({name}, {name!r})"
        yield "    return options"

    def output(self, name: str, kind: CType) -> Output | None:
        if kind.name in self.api.handles and kind.pointers == 2:
            return Output("Handle", "ctypes.c_void_p()", f"Handle({name}, _{kind.name.removesuffix('_t')}_destroy)")
        if kind.name == "char" and kind.pointers == 2 and name.startswith("out_"):
            return Output("str | None", "ctypes.c_char_p()", self.from_c(f"{name}.value", TEXT))
        if kind.pointers != 1 or kind.const:
            return None
        if kind.name in self.api.enums:
            return Output(f"types.{class_name(kind.name)}", "ctypes.c_int32()", self.from_c(f"{name}.value", kind))
        if struct := self.api.structs.get(kind.name):
            if self.is_record(struct):
                return Output(f"types.{class_name(kind.name)}", f"{kind.name}.create()", f"{name}.record()")
            return Output(kind.name, f"{kind.name}.create()", name)
        return None

    def function(self, function: Function) -> Iterator[str]:
        signature = ", ".join(map(self.ctype, (function.result, *(each.type for each in function.parameters))))
        if function.header == "mpi.h":
            callee = f"_native.bind(_native.mpi_library(), {function.name!r}, {signature})"
        else:
            callee = f"_{function.name}"
            yield f"{callee} = _native.bind(_native.library, {function.name!r}, {signature})\n\n"

        parameters, arguments, outputs = [], [], {}
        for parameter in function.parameters:
            name, kind = identifier(parameter.name), parameter.type
            if output := self.output(name, kind):
                outputs[name] = output
                arguments.append(f"ctypes.byref({name})")
                continue
            value = self.value(name, kind, "types.")
            parameters.append(f"{name}: {value.annotation}{' | None' if kind.pointers else ''}")
            if kind.name in self.api.handles:
                arguments.append(f"{name} and {name}.address")
            elif kind.name in self.api.structs:
                arguments.append(f"{name} and ctypes.byref({name})")
            else:
                arguments.append(f"{value.converter}({name}, {name!r})")
        call = f"{callee}({', '.join(arguments)})"

        if function.result == CType("gpualgo_status_t"):
            annotations = [output.annotation for output in outputs.values()] or ["None"]
            returns = annotations[0] if len(annotations) == 1 else f"tuple[{', '.join(annotations)}]"
            body = [f"{name} = {output.empty}" for name, output in outputs.items()]
            body += [f"if _status := {call}:", "    raise _failure(_status)"]
            body += [f"return {', '.join(output.result for output in outputs.values())}"]
        elif function.result == CType("void"):
            returns, body = "None", [call]
        else:
            returns = "str | None" if function.result == TEXT else self.value("", function.result, "types.").annotation
            body = [f"result: {returns} = {self.from_c(call, function.result)}", "return result"]
        yield f"def {function.name}({', '.join(parameters)}) -> {returns}:"
        yield from (f"    {line}".rstrip() for line in body)

    def native_module(self) -> Iterator[str]:
        yield NATIVE_HEAD
        yield "\n".join(f"{constant.name} = {constant.value}" for constant in self.api.constants.values())
        for enum in self.api.enums.values():
            names = {value.value: value.short_name.lower() for value in enum.values}
            yield f"{enum.name} = _convert.Choices[types.{class_name(enum.name)}]({names})"
        for callback in self.api.callbacks.values():
            kinds = (callback.result, *(parameter.type for parameter in callback.parameters))
            yield f"{callback.name} = ctypes.CFUNCTYPE({', '.join(map(self.ctype, kinds))})"
        yield from ("\n".join(self.structure(struct)) for struct in self.api.structs.values())
        yield from ("\n".join(self.function(function)) for function in self.api.functions.values())


def main(headers: Path, folder: Path) -> None:
    emitter = Emitter(read_interface(headers))
    folder.mkdir(parents=True, exist_ok=True)
    for name, parts in (("types.py", emitter.types_module()), ("_c.py", emitter.native_module())):
        (folder / name).write_text("\n\n\n".join(part.rstrip() for part in parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
