"""The cheap pass over a file's text. It may see too much, which costs only time."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lint_retry.analysis.vocabulary import FALCON_MARK, Vocabulary, vocabulary, words_in
from lint_retry.catalog.index import Catalog
from lint_retry.model.source import MAX_SIZE, Language, Source
from lint_retry.model.survey import Survey

Links = dict[str, set[str]]

_IMPORT = re.compile(r"\n[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))")
_ALIAS = re.compile(r"\n(?:from .*|import .*|[ \t]+\w+) as \w+.*")
_DEFINITION = re.compile(r"\n([ \t]*)(?:async[ \t]+)?(def|class)[ \t]+(?:self\.)?(\w+)")
_TOP_DEFINITION = re.compile(r"\n()(?:async[ \t]+)?(def|class)[ \t]+(\w+)")
_BASES = re.compile(r"class[ \t]+(\w+)(?:\[[^\]]*\])?[ \t]*\(([^:]*)")
_GLOBAL = re.compile(
    r"\n(\w+)[ \t]*(?::[^=\n]+)?=[ \t(\n]*((?:[\w.]*partial\(\s*)?[A-Za-z_][\w.]*)"
)
_RETURNED = re.compile(r"return[ \t(\n]+(?:[\w.]*partial\(\s*)?([\w.]+(?=\()|\w+\.[\w.]+)")
_APPLIED = re.compile(r"(?:@|with[ \t]+)([\w.]+)|([\w.]+)\(")
_RUBY_CONSTANT = re.compile(
    r"(?:class|module)[ \t]+([A-Z:][\w:]*)|\n[ \t]*([A-Z]\w*)[ \t]*(?:\|\|)?=[^=~]"
)
_RUBY_PARENT = re.compile(r"(?:<|include|extend|prepend)[ \t(]+:*([A-Z][\w:]*)")
_RUBY_YIELD = re.compile(r"\byield\b|&\w*\)")
_FALCON = re.compile(
    r"""^\s*gem\W+falcon(?:-rails)?["']|falcon/environment|Falcon::Environment""", re.M
)


def survey(source: Source, catalog: Catalog) -> Survey:
    if len(source.text) > MAX_SIZE:
        return Survey()
    known, text = vocabulary(catalog), f"\n{source.text}"
    words = words_in(text)
    marks = words & known.marks
    defines: set[str] = set()
    if source.language is Language.PYTHON:
        marks |= imported_modules(text) & known.modules if words & known.modules else set()
        links = _python_links(text, words, known)
    else:
        marks |= {FALCON_MARK} if words & {"falcon", "Falcon"} and _FALCON.search(text) else set()
        found = _RUBY_CONSTANT.findall(text)
        defines = {name for match in found for name in "".join(match).split(":") if name}
        links = _ruby_links(text, words, known, {opened.rpartition(":")[2] for opened, _ in found})
    return Survey(
        tuple(sorted(defines)),
        tuple(sorted(marks)),
        tuple(sorted(words)) if marks & known.registrations else (),
        tuple((name, tuple(sorted(links[name]))) for name in sorted(links) if links[name]),
    )


def imported_modules(text: str) -> set[str]:
    return {
        module.strip().partition(".")[0].partition(" ")[0]
        for match in _IMPORT.findall(f"\n{text}")
        for module in "".join(match).split(",")
    }


def _definitions(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[str, str, str]]:
    """The keyword, name and text of each definition, judged by indentation."""
    for match in pattern.finditer(text):
        indent, keyword, name = match.groups()
        end = re.compile(rf"\n[ \t]{{0,{len(indent)}}}[\w@]").search(text, match.end())
        yield keyword, name, text[match.end() : end.start() if end else len(text)]


def _last(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def _python_links(text: str, words: set[str], known: Vocabulary) -> Links:
    links: Links = defaultdict(set)
    for name, bases in _BASES.findall(text):
        links[name].update(map(_last, re.findall(r"[\w.]+", bases)))
    for name, value in _GLOBAL.findall(text):
        links[name].add(_last(value.rpartition("(")[2].strip()))
    for line in _ALIAS.findall(text):
        for original, alias in re.findall(r"(\w+) as (\w+)", line):
            links[alias].add(original)
    for lock in words & known.locks:
        for name in re.findall(rf"\n[ \t]*(?:\w+\.)?(\w+)[ \t]*[:=].*\b{lock}\b", text):
            links[name].add(lock)
    is_rich = words & (known.locks | known.masks | {"contextmanager", "__enter__", "wraps"})
    for keyword, name, body in _definitions(text, _DEFINITION if is_rich else _TOP_DEFINITION):
        if keyword == "def":
            links[name].update(map(_last, _RETURNED.findall(body)))
        is_wrapper = "def __enter__" in body if keyword == "class" else "def " in body
        if is_wrapper or (keyword == "def" and "yield" in body):
            links[name].update(_last("".join(each)) for each in _APPLIED.findall(body))
        if not name.startswith("__"):
            links[name].update(mask for mask in known.masks if is_rich and f"{mask}(" in body)
    return links


def _ruby_links(text: str, words: set[str], known: Vocabulary, opened: set[str]) -> Links:
    parents = {each for path in _RUBY_PARENT.findall(text) for each in (path, path.split(":")[-1])}
    links: Links = defaultdict(set, {name: set(parents) for name in opened if name})
    carried = words & (known.acquires | known.scope_names)
    for keyword, name, body in _definitions(text, _DEFINITION) if carried else ():
        if keyword == "def" and _RUBY_YIELD.search(body):
            links[name] |= carried & words_in(body)
    return links
