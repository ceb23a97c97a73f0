"""Whether a finding in one file is an old one from another, whose code has moved."""

import os
import re

from lint_retry.engine.stack import call_on_deep_stack
from lint_retry.engine.tasks import UNREADABLE, Content
from lint_retry.languages.reading import parse
from lint_retry.model.source import UnreadableError
from lint_retry.model.tree import Class, Function, walk


def portable(anchor: str) -> str:
    """An anchor without Ruby's namespaces, which follow the folder that a file is in."""
    definition, _, code = anchor.partition(": ")
    return f"{definition.rpartition('::')[2]}: {code}"


def has_moved(code: str, anchor: str, old_file: str, new_file: str) -> bool:
    """If the old file still has the definition, the finding was fixed there, and this is new."""
    if code == UNREADABLE:  # Its anchor is the same for every file, so it shows no kinship.
        return False
    if not os.path.lexists(old_file):
        return True
    names = set(re.split(r"[.#]", portable(anchor).partition(": ")[0]))
    try:
        return names <= _defined_in(new_file) and not names <= _defined_in(old_file)
    except UnreadableError:
        return False


def _defined_in(file: str) -> set[str]:
    tree = call_on_deep_stack(lambda: parse(Content.read(file).source(file)))
    nodes = walk(tree.body, into_definitions=True)
    return {each.name.rpartition("::")[2] for each in nodes if isinstance(each, Function | Class)}
