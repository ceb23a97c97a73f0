"""Running the lint-retry that is being scored."""

import json
import subprocess
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pinned import ToolError

TIERS = ("error", "warning", "strict")


class Finding(NamedTuple):
    path: str
    line: int
    code: str
    tier: str
    message: str
    notes: tuple[tuple[str, int], ...]

    @property
    def is_default(self) -> bool:
        return self.tier != "strict"

    def touches(self, path: str, lines: Container[int]) -> bool:
        """A fault in a helper may be reported in another file, with a note on the helper."""
        places = ((self.path, self.line), *self.notes)
        return any(file == path and line in lines for file, line in places)


@cache
def findings(command: Sequence[str], project: Path, path: str = ".") -> list[Finding]:
    if not (project / path).exists():
        return []
    options = ["--quiet", "--exit-zero", "--output-format=json", "--", path]
    run = subprocess.run([*command, *options], cwd=project, stdout=subprocess.PIPE, check=False)
    if run.returncode:
        raise ToolError(f"{command[0]} failed on {project}, with status {run.returncode}")
    reported = json.loads(run.stdout)
    if "--strict" in command and any("doubts" not in found for found in reported):
        raise ToolError(f"{command[0]} does not mark its strict findings: pass --no-strict")
    return [_finding(found) for found in reported]


def _finding(found: dict[str, Any]) -> Finding:
    tier = "strict" if found.get("doubts") else found["severity"]
    notes = tuple(map(_place, found["notes"]))
    return Finding(*_place(found), found["code"], tier, found["message"], notes)


def _place(item: dict[str, Any]) -> tuple[str, int]:
    return item["filename"], item["location"]["row"]
