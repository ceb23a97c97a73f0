"""Ruby's tree, and what becomes of code that the grammar cannot read."""

import pytest
from job_samples import RUBY, RUBY_FIXED

from lint_retry.languages.reading import parse
from lint_retry.model.source import Language, Source
from lint_retry.model.tree import Call, Function, Name, called_name, spelling, walk

UNREADABLE = "x = :$,"


def nodes(text, kind):
    tree = parse(Source("a.rb", Language.RUBY, text))
    assert not tree.gaps
    return [each for each in walk(tree.body, into_definitions=True) if isinstance(each, kind)]


def calls(text):
    return [text[each.start : each.end] for each in nodes(text, Call)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('def log(m) = puts "é" # why\nlast', ['puts "é"', "last"]),
        ("def self.a(b = c(1)) = d.e b,\n  f: 1\nlast", ["d.e b,\n  f: 1", "d", "last"]),
        ("private def a = b 1\nlast", ["private def a = b 1", "b 1", "last"]),
        ("def a(&)\n  b 1, & # é\nend\nlast", ["b 1, &", "last"]),
        ("def a(&)\n  b &\nend\nlast", ["b &", "last"]),
        ("if a # why\n\n  # é\n  || b\n  && c\n  d\nend\n", ["a", "b", "c", "d"]),
        ("case a\nin {b:, c: [d, *e]} if f then [b, d, e]\nend", ["a", "f"]),
        ("case a\nin B[*, ^(c), *d] | {'e':, **nil} unless f then [d, e]\nend", ["a", "c", "f"]),
        ("a => {b:}\nb", ["a"]),
        ("a, (b, *c) = d\n[a, b, c]", ["d"]),
        ("a = 1\nclass << self\n  a\nend", ["a"]),
        ("it\n_1", ["it", "_1"]),
    ],
)
def test_calls_and_their_places(text, expected):
    assert calls(text) == expected


def test_a_leading_operator_joins_its_operands():
    [branch] = parse(Source("a.rb", Language.RUBY, "if a\n  || b\n  c\nend")).body
    assert (branch.test.operator, list(map(called_name, branch.then))) == ("or", ["c"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a { it.b }", [["it"]]),
        ("a { _2 }", [["_1", "_2"]]),
        ("-> { _1 }", [["_1"]]),
        ("a { b { it } }", [[], ["it"]]),
        ("a { |b| it }", [["b"]]),
        ("it = 1; a { it }", [[]]),
        ("a { it 'works' }", [[]]),
    ],
)
def test_implicit_block_parameters(text, expected):
    assert [[each.name for each in block.parameters] for block in nodes(text, Function)] == expected


def test_globals_class_variables_and_singleton_methods():
    text = "class A\n  class << self\n    def a = $redis.get(@@key)\n  end\n  def b; end\nend"
    assert [each.is_static for each in nodes(text, Function)] == [True, False]
    [call] = nodes(text, Call)
    assert (call.callee.owner.id, spelling(call.arguments[0])) == ("$redis", "self.@@key")
    assert isinstance(call.callee.owner, Name)


def test_numbers():
    [table] = parse(Source("a.rb", Language.RUBY, "[0xE, 010, 0d10, 1_000, 1e2, 0]")).body
    assert [each.value for each in table.operands] == [14, 8, 10, 1000, 100.0, 0]


def test_a_comment_may_hold_any_bytes(project):
    def latin(text):
        return text.replace("error(e)", "error(e) # café").encode("latin-1")

    project.write({"a.rb": latin(RUBY)})
    assert project.found() == ["a.rb:8 LRT101"]
    project.lint("--fix", "--unsafe-fixes")
    assert (project.path / "a.rb").read_bytes() == latin(RUBY_FIXED)
    project.write({"a.rb": (RUBY + "puts 'café'").encode("latin-1")})
    assert project.found() == ["a.rb:12 LRT001"]


@pytest.mark.parametrize(
    "text",
    [
        RUBY_FIXED.replace("Gateway.charge(order)", f"{UNREADABLE}\n    a"),
        f"M = Mutex.new\ndef a\n  M.synchronize do\n    b\n    {UNREADABLE}\n    c\n  end\nend",
        "class A\n  include Sidekiq::Job\n  def perform(\n",
    ],
)
def test_unreadable_code_in_a_job_or_a_lock_is_an_error(project, text):
    project.write({"a.rb": text})
    [finding] = project.json()
    assert finding["code"] == "LRT001"
    assert "grammar cannot read" in finding["message"]


def test_files_with_the_same_warning_share_a_line(project):
    project.write({f"{name}.rb": "{ :rule =>  }" for name in "abc"})
    [line] = (each for each in project.lint().err.splitlines() if "grammar" in each)
    assert "a.rb and 2 more: " in line


def test_unreadable_code_elsewhere_is_a_warning(project):
    project.write({"a.rb": f"{RUBY}\ndef other\n  {UNREADABLE}\n  a\nend\n"})
    assert project.found() == ["a.rb:8 LRT101"]
    assert "cannot read the code on line 14; the rest was checked" in project.lint().err


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (RUBY.replace("Job\n\n", "Job\n  end\n"), 11),
        (RUBY_FIXED + "end\n", 13),
        (RUBY.replace("def ", "def\N{NO-BREAK SPACE}"), 11),
        (RUBY.replace("class ", "class\N{NO-BREAK SPACE}"), 11),
        (RUBY.replace("(order)\n  rescue", "(order)\n  end\n  end\n  rescue"), 10),
    ],
)
def test_a_word_that_closes_nothing_is_an_error(project, text, row):
    project.write({"a.rb": text})
    assert project.found() == [f"a.rb:{row} LRT001"]


@pytest.mark.parametrize(
    "text",
    [
        "range.end; range&.end = 1; range::end; range.\n  end",
        "def end; end; def self.when; end; def end=(at) end; def ensure = 1",
        "alias end finish; undef rescue",
        "def a(end:, else: 1) = b(end:, when: :end)",
        "weekend = @end + $end # end\n%w[end else]; 'end'; <<end\n  when\nend",
        "a\n=begin\nend\n=end\n__END__\nend",
    ],
)
def test_a_word_that_closes_may_be_a_name(text):
    assert parse(Source("a.rb", Language.RUBY, text)).gaps == []


@pytest.mark.parametrize("name", ["utf-8-unix", "UTF-8-DOS", "utf8-mac", "binary-unix"])
def test_an_encoding_may_name_its_line_ends(project, name):
    project.write({"a.rb": f"# -*- coding: {name} -*-\n{RUBY}puts 'é'\n"})
    assert project.found() == ["a.rb:9 LRT101"]
