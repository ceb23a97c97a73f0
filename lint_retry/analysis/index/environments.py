"""Telling code that runs in production from code that runs only in tests or development."""

import re
from collections.abc import Callable
from functools import cache

from lint_retry.model.tree import Constant, Node, Operation, spelling

_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:spec|tests?)/|features/(?:support|step_definitions)/.*\.rb$"
    r"|(?:test_[^/]*|[^/]*_(?:test|spec)|conftest|tests)\.(?:py|rb)$)"
)
_NOT_PRODUCTION = re.compile(
    r"(?:^|[._])(?:test|testing|debug|development|dev|local|eager)(?:_mode|_env)?\??$", re.I
)
_NAMES_ENVIRONMENT = re.compile(r"env(?:iron(?:ment)?)?(?![a-z])", re.I)
_ENVIRONMENTS = {"test": False, "development": False, "debug": False, "testing": False}


@cache
def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def decided(test: Node, simple: Callable[[Node], bool | None]) -> bool | None:
    """How a condition comes out, given how each of the tests that it joins does."""
    match test:
        case Constant():
            return bool(test.value)
        case Operation(operator="do", operands=[*_, inner]):
            return decided(inner, simple)
        case Operation(operator="not", operands=[inner]):
            outcome = decided(inner, simple)
            return None if outcome is None else not outcome
        case Operation(operator="and" | "or"):
            decisive, outcomes = test.operator == "or", {decided(e, simple) for e in test.operands}
            return decisive if decisive in outcomes else None if None in outcomes else not decisive
    return simple(test)


def in_production(test: Node) -> bool | None:
    """How a condition comes out in production, if it is constant or tests the environment."""
    return decided(test, _by_environment)


def _by_environment(test: Node) -> bool | None:
    match test:
        case Operation(operator="==" | "!=", operands=[subject, Constant(value=str(name))]):
            outcome = True if name == "production" else _ENVIRONMENTS.get(name)
            if outcome is None or not _NAMES_ENVIRONMENT.search(spelling(subject)):
                return None
            return outcome == (test.operator == "==")
        case Operation(operator="in", operands=[Constant(value="pytest" | "test"), _]):
            return False
        case Operation(operator="index", operands=[_, Constant(value=str(name))]):
            return False if _NOT_PRODUCTION.search(name) else None
    name = spelling(test)
    if name.endswith(("env.production?", "env.staging?")):
        return name.endswith("production?")
    return False if _NOT_PRODUCTION.search(name) else None
