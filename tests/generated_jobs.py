"""Strategies for jobs whose handlers vary in what they catch, what they do and how they look."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    # Each example replaces the files of the one before it.
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

_PYTHON_CLASSES = ("Exception", "ConnectionError", "OSError", "(KeyError, OSError)", "KeyError")
_PYTHON_STEPS = (
    ['log.info("déjà vu 😀")'],
    ["log.warning(", '\t"no charge",', ")"],
    ["if is_urgent:", '\tlog.error("urgent")'],
)
_PYTHON_SWALLOWS = (
    [],
    ["pass"],
    ["return"],
    ['return {"ok": False}'],
    ["if is_urgent:", "\treturn False"],
    ["def later():", "\traise"],
)
_PYTHON_RAISES = (
    ["raise"],
    ["raise ConnectionResetError()"],
    ["raise ValueError()"],
    ["if is_urgent:", "\traise"],
    ["give_up()"],
)

_RUBY_CLAUSES = ("", " => e", " StandardError", " KeyError, StandardError => e", " Exception")
_RUBY_STEPS = (
    ['logger.info "déjà vu 😀"'],
    ["logger.warn(", '\t"no charge"', ")"],
    ["logger.warn(<<~TEXT)", "\tNo charge", "TEXT"],
    ['logger.error("urgent") if is_urgent'],
    ["if is_urgent", '\tlogger.error("urgent")', "end"],
)
_RUBY_SWALLOWS = ([], ["nil"], ["false"], ["return"], ["return { ok: false }"])


def _indented(lines):
    return [f"\t{line}" for line in lines]


@st.composite
def _handler(draw, heading, steps, endings, joiner):
    """`joiner` puts the statements on the heading's line, where each of them allows it."""
    statements = [*draw(st.lists(st.sampled_from(steps), max_size=2)), draw(endings)]
    lines = [line for statement in statements for line in statement]
    if not lines and heading.endswith(":"):
        lines = ["..."]
    if all(len(each) <= 1 for each in statements) and draw(st.booleans()):
        return [f"{heading}{joiner} {'; '.join(lines)}".rstrip()]
    return [heading, *_indented(lines)]


@st.composite
def _saved(draw, lines):
    """The lines as an editor might save them. They come indented with tabs."""
    indent = draw(st.sampled_from(["    ", "  ", "\t"]))
    line_end = draw(st.sampled_from(["\n", "\r\n"]))
    outside_heredocs = [n for n, line in enumerate(lines) if line.strip() not in ("", "TEXT")]
    commented = draw(st.sets(st.sampled_from(outside_heredocs)))
    text = line_end.join(
        line.replace("\t", indent) + (f"  # note {number}." if number in commented else "")
        for number, line in enumerate(lines)
    )
    text += draw(st.sampled_from([line_end, ""]))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig"])))


@st.composite
def python_jobs(draw, *, may_raise):
    """A Celery task that is retried on ConnectionError. Unless it `may_raise`, it swallows that."""
    endings = st.sampled_from(_PYTHON_SWALLOWS + _PYTHON_RAISES * may_raise)
    classes = st.sampled_from(_PYTHON_CLASSES)
    caught = draw(st.lists(classes, min_size=1, max_size=3, unique=True))
    if caught == ["KeyError"] and not may_raise:
        caught.append("BaseException")
    headings = [f"except {each}{draw(st.sampled_from(['', ' as error']))}:" for each in caught]
    headings[-1] = draw(st.sampled_from([headings[-1], "except:"]))
    body = ["try:", "\tbilling.charge(order_id)"]
    for heading in headings:
        body += draw(_handler(heading, _PYTHON_STEPS, endings, ""))
    body += draw(st.sampled_from([[], ["else:", "\treturn True"]]))
    body += draw(st.sampled_from([[], ["finally:", '\tlog.info("done")']]))
    lines = [
        "from celery import shared_task",
        "from shop import billing, log",
        "def give_up():",
        "\traise",
        "@shared_task(autoretry_for=(ConnectionError,))",
        "def charge(order_id, is_urgent):",
        *_indented(body),
    ]
    return draw(_saved(lines))


@st.composite
def ruby_jobs(draw):
    """A Sidekiq job that swallows every error."""
    heading = "rescue" + draw(st.sampled_from(_RUBY_CLAUSES))
    joiner = draw(st.sampled_from([";", " then"]))
    body = ["\tBilling.charge!(order_id)"]
    body += draw(_handler(heading, _RUBY_STEPS, st.sampled_from(_RUBY_SWALLOWS), joiner))
    body += draw(st.sampled_from([[], ["else", "\ttrue"]]))
    body += draw(st.sampled_from([[], ["ensure", '\tlogger.info("done")']]))
    if opening := draw(st.sampled_from(["", "begin", "Order.transaction do"])):
        body = _indented([opening, *body, "end"])
    method = ["def perform(order_id, is_urgent)", *body, "end"]
    return draw(_saved(["class ChargeJob", *_indented(["include Sidekiq::Job", *method]), "end"]))
