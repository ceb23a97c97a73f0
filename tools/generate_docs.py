"""Writes the parts of the manual that come from the rules and the catalog."""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from catalog_keys import key_sections

from lint_retry.catalog.bundled import bundled_libraries
from lint_retry.catalog.schema import Framework
from lint_retry.model.source import Language
from lint_retry.output.explain import render_page
from lint_retry.rules.registry import CODES, rule

REPOSITORY = Path(__file__).resolve().parents[1]
RULE_PAGES = "docs/rules"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (heading, *rows)]
    lines.insert(1, "|---" * len(heading) + "|")
    return "\n".join(lines)


def rule_table() -> str:
    rows = [
        (f"[{each.code}]({RULE_PAGES}/{each.code}.md)", each.name, each.severity, each.summary)
        for each in map(rule, CODES)
    ]
    return table(("Code", "Name", "Severity", "Reports"), rows)


def options_of(framework: Framework) -> dict[str, tuple[str, ...]]:
    return {
        "Switch": framework.switches,
        "Limit on attempts": framework.limits,
        "Retried classes": framework.only,
        "Classes not retried": framework.never,
        "Time limit": framework.time_limit.options if framework.time_limit else (),
    }


def option_table() -> str:
    """A framework may have several entries, and gets one row if any of them has options."""
    columns = list(options_of(Framework(name="")))
    rows: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for language in Language:
        for library in bundled_libraries(language):
            for framework in library.frameworks:
                for column, names in options_of(framework).items():
                    for name in names:
                        rows[framework.name, language.title()][column].append(f"`{name}`")
    return table(
        ("Framework", "Language", *columns),
        [
            (*key, *(", ".join(dict.fromkeys(cells[column])) for column in columns))
            for key, cells in rows.items()
        ],
    )


def key_tables() -> str:
    return "\n\n".join(
        f"### {title}\n\n{about}\n\n{table(('Key', 'Value', 'Default', 'Meaning'), rows)}"
        for title, about, rows in key_sections()
    )


def with_section(file: Path, marker: str, content: str) -> str:
    opening, closing = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    text = file.read_text(encoding="utf-8")
    section = re.search(f"{opening}(.*?){closing}", text, re.DOTALL)
    if section is None:
        sys.exit(f"{file} has no `{opening}` followed by `{closing}`")
    return f"{text[: section.start(1)]}\n{content}\n{text[section.end(1) :]}"


def generated(root: Path) -> dict[Path, str | None]:
    """What each file should hold. None is for the page of a rule that does not exist."""
    readme, frameworks = root / "README.md", root / "docs/frameworks.md"
    catalog = root / "docs/catalog.md"
    return {
        **dict.fromkeys((root / RULE_PAGES).glob("*.md")),
        **{root / RULE_PAGES / f"{code}.md": render_page(code, colour=False) for code in CODES},
        readme: with_section(readme, "rules", rule_table()),
        frameworks: with_section(frameworks, "options", option_table()),
        catalog: with_section(catalog, "keys", key_tables()),
    }


def main(arguments: Sequence[str] | None = None, root: Path = REPOSITORY) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if stale")
    is_check = parser.parse_args(arguments).check
    stale = {
        file: text
        for file, text in generated(root).items()
        if not file.exists() or file.read_text(encoding="utf-8") != text
    }
    for file, text in stale.items():
        name = file.relative_to(root)
        if is_check:
            print(f"{name} is stale; run `make docs`")
        elif text is None:
            file.unlink()
            print(f"removed {name}")
        else:
            file.parent.mkdir(exist_ok=True)
            file.write_text(text, encoding="utf-8", newline="\n")
            print(f"wrote {name}")
    return 1 if is_check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
