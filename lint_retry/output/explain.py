"""A rule's page, for --explain."""

from lint_retry.rules.registry import rule

_MAX_WIDTH = 100


def render_page(code: str, *, colour: bool) -> str:
    """Markdown as it is, or laid out for a terminal."""
    described = rule(code)
    page = f"# {code}: {described.name} ({described.severity})\n\n{described.page.strip()}\n"
    return _laid_out(page) if colour else page


def _laid_out(page: str) -> str:
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console(force_terminal=True)
    with console.capture() as capture:
        # The terminal's own colours suit a light background as well as a dark one.
        console.print(Markdown(page, code_theme="ansi_dark"), width=min(console.width, _MAX_WIDTH))
    return capture.get()
