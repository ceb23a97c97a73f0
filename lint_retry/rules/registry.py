"""The list of rules. Each lives in the module of its name, which is imported when first needed."""

from functools import cache
from importlib import import_module

from lint_retry.model.finding import Severity
from lint_retry.rules.rule import Rule

_RULES = {
    "LRT001": ("not-analysed", Severity.ERROR),
    "LRT002": ("unused-suppression", Severity.WARNING),
    "LRT101": ("swallowed-retry", Severity.ERROR),
    "LRT102": ("lost-failure", Severity.WARNING),
    "LRT103": ("swallowed-signal", Severity.ERROR),
    "LRT104": ("unretried-reraise", Severity.ERROR),
    "LRT105": ("inert-retry", Severity.ERROR),
    "LRT106": ("broken-retry", Severity.ERROR),
    "LRT201": ("blocking-under-mask", Severity.ERROR),
    "LRT202": ("blocking-under-shield", Severity.ERROR),
    "LRT203": ("blocking-on-loop", Severity.WARNING),
    "LRT204": ("defeated-timeout", Severity.ERROR),
    "LRT205": ("unbounded-wait", Severity.WARNING),
    "LRT206": ("unawaited-coroutine", Severity.ERROR),
    "LRT301": ("lock-across-await", Severity.ERROR),
    "LRT302": ("lock-across-yield", Severity.WARNING),
    "LRT303": ("lock-across-wait", Severity.ERROR),
    "LRT304": ("lock-across-fork", Severity.ERROR),
    "LRT305": ("unreleased-lock", Severity.ERROR),
    "LRT306": ("lock-without-expiry", Severity.WARNING),
    "LRT401": ("enqueue-before-commit", Severity.WARNING),
}

CODES = tuple(_RULES)
CODE_OF_NAME = {name: code for code, (name, _) in _RULES.items()}


@cache
def rule(code: str) -> Rule:
    name, severity = _RULES[code]
    module = import_module(f"lint_retry.rules.{name.replace('-', '_')}")
    return Rule(code, name, severity, module.__doc__ or "")
