"""The formats of --output-format. A renderer is imported only when it is asked for."""

from collections.abc import Callable
from importlib import import_module

from lint_retry.model.run import Run

FOR_PEOPLE = ("full", "concise")
FOR_CODE_HOSTS = ("github", "sarif", "gitlab", "rdjson")
FORMATS = (*FOR_PEOPLE, "json", *FOR_CODE_HOSTS, "junit")


def render(format: str, run: Run, *, colour: bool) -> str:
    renderer: Callable[..., str] = import_module(f"lint_retry.output.{format}").render
    return renderer(run, colour=colour) if format in FOR_PEOPLE else renderer(run)
