"""Where a project begins, and which folders hold other people's code."""

import os
import re
from glob import glob
from itertools import takewhile

from lint_retry.config import OWN_FILE, SHARED_FILE
from lint_retry.engine.files import ancestors

FOREIGN_NAMES = frozenset(
    {
        *(".git", ".hg", ".svn", "__pycache__", ".mypy_cache", ".ipynb_checkpoints"),
        *(".venv", "venv", ".tox", ".nox", ".eggs", ".direnv", ".bundle", "__pypackages__"),
        *("site-packages", "dist-packages", "node_modules"),
    }
)
VENDOR_NAMES = frozenset({"vendor", "_vendor", "vendored"})
_SIGN_OF_A_COPY = re.compile(r"(?i)licen[cs]e(?!\w*\.py)|copying|vendor\.txt|\.(dist|egg)-info$")


def holds(folder: str, *names: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


def is_marked(folder: str) -> bool:
    return holds(folder, OWN_FILE, SHARED_FILE, "Gemfile", ".git")


def is_package(folder: str) -> bool:
    return holds(folder, "__init__.py")


def is_foreign(folder: str) -> bool:
    """Whether a folder is an environment, a tool's store or vendored code."""
    name = os.path.basename(folder)
    if name == "vendor":
        return not _is_about_vendors(folder)
    return name in FOREIGN_NAMES | VENDOR_NAMES or holds(folder, "pyvenv.cfg", "conda-meta")


def _is_about_vendors(folder: str) -> bool:
    """A shop has vendors too: in Rails' app/jobs/vendor, or in Python modules of its own."""
    parent = os.path.dirname(folder)
    is_under_app = os.path.basename(os.path.dirname(parent)) == "app" and not is_marked(parent)
    if is_under_app or holds(folder, "apps.py"):
        return True
    if is_marked(parent) and not is_package(folder):
        return False
    if any(map(_SIGN_OF_A_COPY.search, glob("*", root_dir=folder) + glob("*/*", root_dir=folder))):
        return False
    return any(name != "__init__.py" for name in glob("*.py", root_dir=folder))


def root_of(folder: str) -> str:
    """The nearest marked folder; without one, the top package, or else the folder itself."""
    own = []
    for each in ancestors(folder):
        if is_marked(each):
            return each
        if is_foreign(each):  # Installed and vendored code is no part of the project around it.
            break
        own.append(each)
    package = next(filter(is_package, own), None)
    return [each for each in _packages(package) if each in own][-1] if package else folder


def package_name(folder: str) -> str:
    """The dotted name of a folder that is a Python package, and otherwise nothing."""
    return ".".join(os.path.basename(each) for each in reversed(_packages(folder)))


def repository_of(folder: str) -> str | None:
    return next((each for each in ancestors(folder) if holds(each, ".git")), None)


def _packages(folder: str) -> list[str]:
    return list(takewhile(is_package, ancestors(folder)))
