"""The settings in `.lint-retry.toml`, or under `[tool.lint-retry]` in `pyproject.toml`."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from lint_retry.catalog.schema import Entry, Library
from lint_retry.model.source import Language

if TYPE_CHECKING:
    from lint_retry.catalog.faults import Fault

OWN_FILE = ".lint-retry.toml"
SHARED_FILE = "pyproject.toml"
_TABLE = "lint-retry"
_MENTION = re.compile(rb"lint[-_]?retry", re.IGNORECASE)
# Any two codes share `LRT`, which alone must not make them alike.
_LIKENESS = 0.7

FailOn = Literal["error", "warning"]


class UsageError(Exception):
    """A path, option, setting or baseline file is wrong. The message says which, and why."""


class Config(Entry, frozen=True, kw_only=True):
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    per_file_ignores: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    strict: bool = False
    fail_on: FailOn = "warning"
    exclude: tuple[str, ...] = ()
    source_roots: tuple[str, ...] = ()
    shutdown_grace: Annotated[float, msgspec.Meta(ge=0)] = 10
    falcon: bool | None = None
    baseline: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    python: Library = Library()
    ruby: Library = Library()

    def faults(self) -> Iterator["Fault"]:
        for language, own in ((Language.PYTHON, self.python), (Language.RUBY, self.ruby)):
            if own != Library():
                from lint_retry.catalog.faults import faults_in

                yield from faults_in(own, language)


def parse_config(data: bytes, *, is_shared: bool) -> Config | None:
    """None for a file shared with other tools that has no table of ours."""
    # Another tool's file is not ours to refuse: it may be a template, and no TOML at all.
    if is_shared and not _MENTION.search(data.replace(b"\0", b"")):
        return None
    document = _parse_toml(data)
    tools = document.get("tool")
    tools = tools if isinstance(tools, dict) else {}
    for name in tools:
        if name != _TABLE and _MENTION.fullmatch(name.encode()):
            raise UsageError(f"unknown table `tool.{name}`; did you mean `tool.{_TABLE}`?")
    if _TABLE in tools and (is_shared or len(document) == 1):
        return _convert(tools[_TABLE])
    return None if is_shared else _convert(document)


def did_you_mean(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """The choice that `word` may be a slip for. With none, `otherwise`, or else all of them."""
    from difflib import get_close_matches

    by_spelling = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), by_spelling, n=1, cutoff=_LIKENESS):
        return f"did you mean `{by_spelling[nearest[0]]}`?"
    return otherwise or f"choose from {', '.join(f'`{each}`' for each in by_spelling.values())}"


def _parse_toml(data: bytes) -> dict[str, Any]:
    if not data:
        return {}
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        row = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"line {row} is not UTF-8; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not valid TOML: {error}") from None


def _convert(table: object) -> Config:
    try:
        config = msgspec.convert(table, Config)
    except msgspec.ValidationError as error:
        raise UsageError(_explain(str(error))) from None
    if fault := next((each for each in config.faults() if each.is_fatal), None):
        raise UsageError(f"wrong value for `{fault.key}`: {fault.problem}")
    return config


def _explain(error: str) -> str:
    """Restates msgspec's complaint in TOML's words, with the nearest valid key or value."""
    problem, _, place = error.partition(" - at `$")
    key = place.strip("`.")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        name = f"{key}.{unknown[1]}".removeprefix(".")
        return f"unknown key `{name}`; {did_you_mean(unknown[1], _choices(key))}"
    if (invalid := re.fullmatch(r"Invalid enum value '(.*)'", problem)) and _choices(key):
        return f"`{key}` cannot be `{invalid[1]}`; {did_you_mean(invalid[1], _choices(key))}"
    problem = re.sub(r"\b[Oo]bject\b", "table", problem).replace(" | null", "")
    return f"wrong value for `{key or 'tool.' + _TABLE}`: {problem[0].lower()}{problem[1:]}"


def _choices(key: str) -> list[str]:
    """The keys of the table, or the words, that the schema allows at a key."""
    from msgspec import inspect

    def innermost(kind: inspect.Type) -> inspect.Type:
        if isinstance(kind, inspect.VarTupleType):
            return innermost(kind.item_type)
        if isinstance(kind, inspect.UnionType):
            named = inspect.StructType | inspect.LiteralType
            return next((each for each in kind.types if isinstance(each, named)), kind)
        return kind

    kind = inspect.type_info(Config)
    for name in re.findall(r"[a-z][\w-]*", key):
        if isinstance(kind, inspect.StructType):
            kind = innermost(next(each.type for each in kind.fields if each.encode_name == name))
    if isinstance(kind, inspect.StructType):
        return [field.encode_name for field in kind.fields]
    return [str(each) for each in kind.values] if isinstance(kind, inspect.LiteralType) else []
