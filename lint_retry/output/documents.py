"""Writes the JSON documents of every format."""

import json

from lint_retry.output.escaping import hide_commands, well_formed

Object = dict[str, object]


def dump(document: object) -> str:
    """ASCII, so that the result is valid in any locale and holds no control code."""
    return hide_commands(json.dumps(_well_formed(document), indent=2), r"\u005b") + "\n"


def _well_formed(value: object) -> object:
    # Strict readers refuse a whole document over one lone surrogate.
    match value:
        case str():
            return well_formed(value)
        case list():
            return [_well_formed(item) for item in value]
        case dict():
            return {key: _well_formed(item) for key, item in value.items()}
    return value
