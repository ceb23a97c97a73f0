"""The version of a library that a project has locked."""

import re
from functools import partial

from lint_retry.analysis.jobs.documents import nearest
from lint_retry.analysis.values.frames import Frame

Version = tuple[int, ...]

_NUMBERS = r"(\d{1,9}(?:\.\d{1,9})*)"
_GEM = re.compile(rf"^    ([\w.-]+) \({_NUMBERS}", re.M)
_PACKAGE = re.compile(rf'^name = "([\w.-]+)"\nversion = "{_NUMBERS}', re.M)
_PIN = re.compile(rf"""^[ \t"']*([\w.-]+)(?:\[[^\]\n]*\])? *== *{_NUMBERS}""", re.M)
_RUBY_FILES = {"Gemfile.lock": _GEM}
_PYTHON_FILES = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock"), _PACKAGE),
    **dict.fromkeys(("requirements.txt", "requirements/production.txt"), _PIN),
    **dict.fromkeys(("requirements/base.txt", "pyproject.toml"), _PIN),
}


def locked_version(library: str, frame: Frame) -> Version | None:
    """By the name of its gem or distribution, from the files nearest to a frame's."""
    for name, pattern in (_RUBY_FILES if frame.is_ruby else _PYTHON_FILES).items():
        if source := nearest(name, frame):
            read = partial(_versions, source.text, pattern)
            locked = frame.world.project.remember(("versions", source.path), read)
            if version := locked.get(_normal(library)):
                return version
    return None


def is_at_least(library: str, version: Version, frame: Frame) -> bool | None:
    """None when the project does not lock the library, which a caller should make a doubt."""
    locked = locked_version(library, frame)
    return None if locked is None else (*locked, 0, 0) >= version


def is_in_gem(frame: Frame) -> bool:
    """Its lock file then says what it is developed with, and not what it is used with."""
    source = nearest("Gemfile.lock", frame)
    return source is not None and "  remote: ." in source.text.splitlines()


def _versions(text: str, pattern: re.Pattern[str]) -> dict[str, Version]:
    return {_normal(name): tuple(map(int, v.split("."))) for name, v in pattern.findall(text)}


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
