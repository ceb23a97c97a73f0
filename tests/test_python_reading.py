"""The two readers of Python give the same tree."""

import subprocess
import sys
import warnings
from pathlib import Path

import msgspec
import pytest

from lint_retry.languages.comments import comments
from lint_retry.languages.python.newer.parsing import parse_newer
from lint_retry.languages.reading import parse
from lint_retry.model.source import Language, PastLimitError, Source, UnreadableError
from lint_retry.model.tree import Call, walk

ROOT = Path(__file__).parent.parent
ODD_SYNTAX = [
    'é = "😀"; zz(é, "ü").ß  # ñ\nnext_line()',
    "x = (a), (b)\ny = ((a), (b),)\nz = (a),\nw = (a,), ()\nv = ((a, b), c), d\n",
    "x = (  # (\n  (a)  # )\n  ,  # )\n  (b)  # )\n)",
    "(a).b = (c) or (d) or (  # )\n e) and f or g\n(a) += 1\n(f())\n(yield)",
    "f(a, k=(1), *b, **(c))\nf(x for x in (y))\nf((x) for x in y if (z) for w in (v))",
    "[a async for a in b for c in (d)]\n{a: b for a, b in c}\n{a for a in b}\n{a, *b}",
    "{**a, 'k': (b),  # **\n **(c)}",
    "a[1:2, ::3, ...]\na[(1, 2)]\na[(1), (2)]\na[*b]\na[1,]\na[()]",
    "del a, (b), c[0]\ndel (a, b)\ndel a,\nassert a, 'b'\nglobal a, b",
    "import a.b, c.d as e\nfrom .. import (f as g, h,)\nfrom .i import *",
    "if a: b;\nelif c: d; e;\nelse:\n  if f: g,\n",
    "try: a\nexcept (A, B)  as  e : b\nexcept (C): c\nexcept D \\\n : d\nexcept : e\nfinally: f",
    "try: a\nexcept* (A): b\nelse: c",
    "with (a as b, c): d\nwith (a), (b) as (c, d): e\nwith (a, b): c",
    "match a, b:  # case\n case [1, 'case', *c] if (d): e\n case {'k': F(g=h)}: i\n case _: j",
    "match (a.b):\n case (-1 | 1+2j | 'é' 'b') as c: d\n case None | E.F, (g), *_ : h\n case i: j",
    "match a:\n case {'é': _,  # :\n  B.c: [], **d} if(e): f\n case(G((h), i = [*j] ,)):k",
    "@a.b(c)\nasync def f(a, /, b: (int) = (1), *c: *T, d, e=(), **f) -> 'G':\n await (h)",
    "class A(B, *c, m=M): x: int = 1; y: 'Z'\nlambda a, b=(1): (a if b else (c := d))",
    "def f():\n yield from (a)\n return (b), c\n raise A from (b)",
    "for a, b in c, d: break\nelse: continue\nwhile (a): pass",
    "a < b <= c; a not in b; a is not b; -a ** ~b // c % d @ e << f >> g & h ^ i; a -= 1",
    "0xE, 1e3, 1_0, 2j, 10000000000000000000000, 1e999, True, None, ...",
    "'a' \"b\" '''c\n'''; b'\\xff' b'a'; r'\\d'; '\\d\\ud800\\N{PLUS SIGN}'",
    "'a' f'{{b}}\\n{c!r:>{d}} {e = }é{f(g)}' 'h' rf'\\{i}'; f''",
    "x = f'''é\n  {a(b)} {c}\n{d(\n  e)} {\n f()}'''",
    "x = (f'{a}'\n  f'é{b(1, (2, 3))}{(c, d)}{[e for e in f]}{g(h for h in i)}')",
    "\fa()\nif b:\n\tc(\\\n)",
    f"x = {[(n, -n) for n in range(600)]}",
]


def python(text):
    return Source("a.py", Language.PYTHON, text)


def assert_same_tree(text):
    with warnings.catch_warnings(action="ignore"):
        expected = parse_newer(python(text))
    assert msgspec.to_builtins(parse(python(text))) == msgspec.to_builtins(expected)


@pytest.mark.parametrize("text", ODD_SYNTAX, ids=range(len(ODD_SYNTAX)))
def test_same_tree_for_odd_syntax(text):
    assert_same_tree(text)


def test_same_tree_for_the_fixtures():
    paths = sorted((ROOT / "fixtures").rglob("*.py"))
    assert paths
    for path in paths:
        assert_same_tree(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        "(x): int = 1",
        "\\\nx = 1",
        "type A[T] = list[T]",
        "x = f'{a['k']}'",
        "x = t'{a}' rt'b'",
        "type A = int\n(x): int = 1\nif x:\n    \\\n    y = 2",
    ],
)
def test_valid_code_is_read(text):
    source = python(f"{text}\nlast(é)\n")
    call = parse(source).body[-1]
    assert source.text[call.start : call.end] == "last(é)"


def test_a_large_table_is_kept_only_if_it_holds_code():
    numbers = ", ".join(map(str, range(1000)))
    assert len(list(walk(parse(python(f"[{numbers}]")).body))) == 1
    assert Call in map(type, walk(parse(python(f"[{numbers}, (1, f())]")).body))


def test_invalid_code_is_refused_with_its_place():
    with pytest.raises(UnreadableError, match="syntax error") as refusal:
        parse(python("a = 1\nb = = 2\n"))
    assert (refusal.value.position.row, refusal.value.position.column) == (2, 5)


@pytest.mark.parametrize("link", [" + a", " or a", ".b"])
def test_the_limit_of_depth(link):
    assert parse(python("a" + link * 300)).body
    with pytest.raises(PastLimitError):
        parse(python("a" + link * 501))


@pytest.mark.parametrize(
    "before", ["x = '# no'", 'x = """\n# no\n"""', "if a:\n    b\n  c", "x = 1 $ 2)", "x = 0777"]
)
def test_comments_are_found_after_strings_and_errors(before):
    text = f"{before}\n\tz = 'é'  # one\n# two"
    assert [text[each.start : each.end] for each in comments(python(text))] == ["# one", "# two"]


def test_ordinary_code_needs_no_libcst_and_prints_no_warning():
    program = (
        "import sys; from lint_retry.languages.reading import Language, Source, parse\n"
        r"parse(Source('a.py', Language.PYTHON, r'x = 1if y else \'\d\''.replace(r'\'', '\"')))"
        "\nprint('libcst' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-Walways", "-c", program], capture_output=True)
    assert (done.stdout.strip(), done.stderr) == (b"False", b"")
