"""Which rules are on."""

from collections.abc import Iterable

from lint_retry.config import UsageError, did_you_mean
from lint_retry.rules.registry import CODE_OF_NAME, CODES

_ALL = "ALL"


def codes_of(selectors: Iterable[str], where: str) -> frozenset[str]:
    """A selector is a rule's code or name, the start of a code, or ALL. `where` is for errors."""
    return frozenset(code for each in selectors for code in _expand(code_of(each), where))


def choose(
    before: frozenset[str],
    select: Iterable[str] | None,
    extend_select: Iterable[str],
    ignore: Iterable[str],
    *,
    prefix: str = "",
) -> frozenset[str]:
    """As in ruff: `select` starts afresh, the longer selector wins, and `ignore` wins a tie."""
    chosen = before if select is None else frozenset()
    steps = [
        (len(selector.removeprefix(_ALL)), name == "ignore", _expand(selector, prefix + name))
        for name, selectors in {
            "select": select or (),
            "extend-select": extend_select,
            "ignore": ignore,
        }.items()
        for selector in map(code_of, selectors)
    ]
    for _, is_ignored, codes in sorted(steps):
        chosen = chosen.difference(codes) if is_ignored else chosen.union(codes)
    return chosen


def code_of(word: str) -> str:
    """A rule's name gives its code, and any other word itself."""
    return CODE_OF_NAME.get(word, word)


def nearest_code(word: str) -> str:
    if word and (family := [code for code in CODES if code.startswith(word)]):
        return f"a prefix will not do here, so name one rule, such as `{family[0]}`"
    return did_you_mean(word, [*CODES, *CODE_OF_NAME], "`--list-rules` lists the rules")


def _expand(selector: str, where: str) -> list[str]:
    codes = [code for code in CODES if selector == _ALL or code.startswith(selector)]
    if not (selector and codes):
        raise UsageError(f"unknown rule `{selector}` in `{where}`; {nearest_code(selector)}")
    return codes
