"""Every key of the catalog, described from its schema."""

import ast
import inspect
import json
import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from msgspec.structs import FieldInfo, fields

from lint_retry.catalog.schema import Entry, Library

SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}


def key_sections() -> Iterator[tuple[str, str, list[tuple[str, ...]]]]:
    """The title, description and rows of each kind of table that a catalog file can hold."""
    kinds = [Library]
    for kind in kinds:
        meanings, rows = meanings_of(kind), []
        for field in fields(kind):
            inner = list(entries_in(field.type))
            kinds += (each for each in inner if each not in kinds)
            meaning = meanings.get(field.name) or (inner and inner[0].__doc__)
            if not meaning:
                sys.exit(f"{kind.__name__}.{field.name} needs a docstring")
            key = f"`{field.encode_name}`"
            rows.append((key, value_of(field.type), default_of(field), " ".join(meaning.split())))
        yield kind.__name__, inspect.getdoc(kind), rows


def meanings_of(kind: type[Entry]) -> dict[str, str]:
    """Python keeps no docstring of an attribute, so they are read from the source."""
    bases = (each for each in reversed(kind.__mro__) if issubclass(each, Entry))
    return {
        field.target.id: text.value.value
        for base in bases
        for field, text in pairwise(ast.parse(inspect.getsource(base)).body[0].body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def entries_in(annotation: object) -> Iterator[type[Entry]]:
    if isinstance(annotation, type) and issubclass(annotation, Entry):
        yield annotation
    for each in get_args(annotation):
        yield from entries_in(each)


def value_of(annotation: object) -> str:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return value_of(parts[0])
    if origin is Literal:
        return ", ".join(f"`{each}`" for each in parts)
    if origin in (Union, UnionType):
        return " or ".join(value_of(each) for each in parts if each is not NoneType)
    if origin is tuple:
        return f"{'list' if parts[-1] is ... else 'pair'} of {plural(value_of(parts[0]))}"
    if origin is dict:
        return f"table of {plural(value_of(parts[1]))}"
    return SCALARS.get(annotation) or f"[{annotation.__name__}](#{annotation.__name__.lower()})"


def plural(value: str) -> str:
    return re.sub(r"(^|(?<= or ))(string|boolean|integer|number|list)\b", r"\2s", value)


def default_of(field: FieldInfo) -> str:
    if field.required:
        return "required"
    if not field.default or not isinstance(field.default, str | float | int | tuple):
        return ""
    return f"`{json.dumps(field.default).replace('Infinity', 'inf')}`"
