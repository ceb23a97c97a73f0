"""What the tests of fixes share."""

import re
from textwrap import dedent

from marked_code import assert_parses

UNSAFE = ("--fix", "--unsafe-fixes")


def comments(text):
    return set(re.findall(r"# .*\S", text))


def assert_sound(name, before, after):
    assert_parses(name, after.encode())
    assert comments(after) == comments(before)


def fixes(project):
    """The fix of each finding, those in doubt too."""
    return [each["fix"] for each in project.json("--strict", "--no-cache")]


def edited(project, name, text):
    """The text with the fix of its first finding, of whatever kind. None if that has no fix."""
    text = dedent(text).lstrip("\n")
    project.write({name: text})
    [fix, *_] = fixes(project)
    if fix is None:
        return None
    starts = [0, *(each.end() for each in re.finditer("\n", text))]
    result = text
    for edit in reversed(fix["edits"]):
        ends = (edit["location"], edit["end_location"])
        start, end = (starts[each["row"] - 1] + each["column"] - 1 for each in ends)
        result = result[:start] + edit["content"] + result[end:]
    assert_sound(name, text, result)
    return result
