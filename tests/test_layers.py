"""What import-linter cannot check of the layers."""

from pathlib import Path

import pytest

from lint_retry import analysis


@pytest.mark.parametrize("package", ["flow", "graph", "summaries"])
def test_the_middle_does_not_ask_for_the_language(package):
    sources = {
        each.name: each.read_text(encoding="utf-8")
        for each in Path(analysis.__path__[0], package).glob("*.py")
    }
    assert sources
    assert [name for name, text in sources.items() if "is_ruby" in text] == []
