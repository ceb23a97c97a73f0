"""The cheap pass over a file's text. It may see too much, which costs only time."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lint_retry.analysis.vocabulary import (
    APPLICATION_MARK,
    FALCON_MARK,
    Vocabulary,
    vocabulary,
    words_in,
)
from lint_retry.catalog.index import Catalog
from lint_retry.languages.prose import code_of
from lint_retry.model.source import MAX_SIZE, Language, Source
from lint_retry.model.survey import Survey

Links = dict[str, set[str]]

MASK = "<mask>"
"""What a definition is linked to if it opens a mask or a shield."""
JOB_LIST = "<job list>"
"""What a definition is linked to if it adds to a worker's list of jobs."""
APPLIES = "@"
"""Marks a link that matters only if the definition is used as a decorator."""

_IMPORT = re.compile(r"\n[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))")
_ALIAS = re.compile(r"\n(?:from .*|import .*|[ \t]+\w+) as \w+.*")
_DEFINITION = re.compile(r"\n([ \t]*)(?:async[ \t]+)?(def|class)[ \t]+(?:self\.)?(\w+)")
_TOP_DEFINITION = re.compile(r"\n()(?:async[ \t]+)?(def|class)[ \t]+(\w+)")
_BASES = re.compile(r"class[ \t]+(\w+)(?:\[[^\]]*\])?[ \t]*\(([^:]*)")
_PARTIAL = r"(?:[\w.]*partial\(\s*)?"
_GLOBAL = re.compile(rf"\n(\w+)[ \t]*(?::[^=\n]+)?=[ \t(\n]*{_PARTIAL}([A-Za-z_][\w.]*)")
_MADE_ON_SELF = re.compile(r"self\.(\w+) = ([\w.]+)\(")
_RETURNED = re.compile(rf"return[ \t(\n]+{_PARTIAL}([\w.]+(?=\()|\w+\.[\w.]+)")
_APPLIED = re.compile(r"@([\w.]+)|(?<![\w.])([\w.]+)\(")
_ENTERED = re.compile(r"with[ \t(\n]+([\w.]+)|[\n:][ \t]*(?:await )?([\w.]+?)(?:\.acquire)?\(")
_RUBY_CONSTANT = re.compile(
    r"(?:class|module)[ \t]+([A-Z:][\w:]*)|\n[ \t]*([A-Z]\w*)[ \t]*(?:\|\|)?=[^=~]"
)
_RUBY_PARENT = re.compile(r"(?:<|include|extend|prepend)[ \t(]+:*([A-Z][\w:]*)")
_RUBY_YIELD = re.compile(r"\byield\b|&\w*\)")
_FALCON = re.compile(r"""\n\s*gem\W+falcon(?:-rails)?["']|falcon/environment|Falcon::Environment""")


def survey(source: Source, catalog: Catalog) -> Survey:
    if len(source.text) > MAX_SIZE:
        return Survey()
    known, text = vocabulary(catalog), f"\n{code_of(source)}"
    words = words_in(text)
    marks = words & known.marks
    defines: set[str] = set()
    if source.language is Language.PYTHON:
        marks |= imported_modules(text) & known.modules if words & known.modules else set()
        marks |= {APPLICATION_MARK} if _applies_by_call(text, words, known) else set()
        links = _python_links(text, words, known)
    else:
        marks |= {FALCON_MARK} if words & {"falcon", "Falcon"} and _FALCON.search(text) else set()
        found = _RUBY_CONSTANT.findall(text)
        defines = {name for match in found for name in "".join(match).split(":") if name}
        links = _ruby_links(text, words, known, {opened.rpartition(":")[2] for opened, _ in found})
    return Survey(
        tuple(sorted(defines)),
        tuple(sorted(marks)),
        tuple(sorted(words)) if marks & {*known.registrations, APPLICATION_MARK} else (),
        tuple((name, tuple(sorted(links[name]))) for name in sorted(links) if links[name]),
    )


def imported_modules(text: str) -> set[str]:
    return {
        module.strip().partition(".")[0].partition(" ")[0]
        for match in _IMPORT.findall(text)
        for module in "".join(match).split(",")
    }


def calls_among(wanted: set[tuple[str, str]], text: str, words: set[str]) -> set[str]:
    """The names that a Python file may call, of some given with the library that each is from."""
    present = [(library, name) for library, name in wanted if name in words]
    libraries = imported_modules(text) | {""} if present else set()
    return {name for library, name in present if library in libraries}


def _applies_by_call(text: str, words: set[str], known: Vocabulary) -> bool:
    for name in words & known.decorators:
        for match in re.finditer(rf"{name}\((?:\s*[\w.]+\s*[,)]|.*\)\([\w.])", text):
            before = text[text.rfind("\n", 0, match.start()) : match.start()]
            if not re.search(r"@|\bdef |\bself\.$|\w$", before):
                return True
    return bool(words & known.attempts)


def _definitions(
    text: str, pattern: re.Pattern[str], ending: str = r"[\w@]"
) -> Iterator[tuple[str, str, str]]:
    """The keyword, name and text of each definition, judged by indentation."""
    for match in pattern.finditer(text):
        indent, keyword, name = match.groups()
        end = re.compile(rf"\n[ \t]{{0,{len(indent)}}}{ending}").search(text, match.end())
        yield keyword, name, text[match.end() : end.start() if end else len(text)]


def _last(*dotted: str) -> str:
    return "".join(dotted).rpartition(".")[2]


def _python_links(text: str, words: set[str], known: Vocabulary) -> Links:
    links: Links = defaultdict(set)
    for name, bases in _BASES.findall(text):
        links[name].update(map(_last, re.findall(r"[\w.]+", bases)))
    for name, value in _GLOBAL.findall(text):
        links[name].add(_last(value))
    for name, value in _MADE_ON_SELF.findall(text):
        links[name].add(_last(value))
    for line in _ALIAS.findall(text):
        for original, alias in re.findall(r"(\w+) as (\w+)", line):
            links[alias].add(original)
    for lock in words & known.locks:
        made = rf"{lock}\b(?!\.)" if lock[0].isupper() else rf"\.{lock}\("
        for name in re.findall(rf"\n[ \t]*(?:\w+\.)?(\w+)[ \t]*[:=].*?\b{made}", text):
            links[name].add(lock)
    masks = calls_among(known.masks, text, words)
    has_managers = bool(
        words & {"contextmanager", "asynccontextmanager", "__enter__", "__aenter__"}
    )
    job_lists = words & known.job_lists if words & known.modules else set()
    is_rich = masks or has_managers or job_lists or words & (known.locks | {"wraps"})
    owner = ""
    for keyword, name, body in _definitions(text, _DEFINITION if is_rich else _TOP_DEFINITION):
        owner = name if keyword == "class" else owner
        if keyword == "def" and any(f"{mask}(" in body for mask in masks):
            links[owner if name.startswith("__") else name].add(MASK)
        if name.startswith("__"):
            continue
        if keyword == "def":
            links[name].update(map(_last, _RETURNED.findall(body)))
        if "def __call__" in body if keyword == "class" else "def " in body:
            links[name].update(APPLIES + _last(*each) for each in _APPLIED.findall(body))
        if any(f"{each}.append(" in body for each in job_lists):
            links[name].add(JOB_LIST)
        if has_managers and ("enter__(" in body if keyword == "class" else "yield" in body):
            links[name].update(_last(*each) for each in _ENTERED.findall(body))
    return links


def _ruby_links(text: str, words: set[str], known: Vocabulary, opened: set[str]) -> Links:
    parents = {each for path in _RUBY_PARENT.findall(text) for each in (path, path.split(":")[-1])}
    links: Links = defaultdict(set, {name: set(parents) for name in opened if name})
    carried = words & known.acquires
    carried |= {name for library, name in known.scopes if {library, name} <= words | {"", "Kernel"}}
    for keyword, name, body in _definitions(text, _DEFINITION, r"(?:end|def)\b") if carried else ():
        if keyword == "def" and _RUBY_YIELD.search(body) and carried & words_in(body):
            links[name].add(MASK)
    return links
