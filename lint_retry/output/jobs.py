"""The list of --list-jobs, as tables or as JSON."""

from collections.abc import Callable, Sequence
from math import inf

from lint_retry.model.finding import Answer, JobListing
from lint_retry.model.source import Span
from lint_retry.output.documents import dump
from lint_retry.output.escaping import plain
from lint_retry.output.json import location
from lint_retry.output.tables import table

_QUESTIONS = ("attempts", "manual_retry", "time_limit", "redelivered", "scheduled")


def render_jobs(jobs: Sequence[JobListing], as_json: bool) -> str:
    if as_json:
        return dump([_record(each) for each in jobs])
    shown = [each for each in jobs if not each.is_test]
    queued = [each for each in shown if each.kind == "job"]
    calls = [each for each in shown if each.kind != "job"]
    places: dict[str, int] = {}
    tables = [
        _table(queued, ("job", "framework"), _QUESTIONS, places),
        _table(calls, ("retried call", "library"), ["attempts"], places),
    ]
    legend = "".join(f"[{number}] see {plain(place)}\n" for place, number in places.items())
    answers = [_answer(job, name) for job in queued for name in _QUESTIONS]
    answers += (_answer(call, "attempts") for call in calls)
    if any(each.value is None for each in answers):
        legend += "? cannot be told from the source\n"
    summary = _summary(queued, len(calls), len(jobs) - len(shown))
    return "\n".join(filter(None, (*tables, legend, summary)))


def _answer(job: JobListing, name: str) -> Answer:
    return job.answers.get(name, Answer(None))


def _record(job: JobListing) -> dict[str, object]:
    answers = {name: _answer(job, name) for name in _QUESTIONS}
    return {
        "name": job.name,
        "framework": job.framework,
        "policy": job.policy,
        **_place(job.span),
        "kind": job.kind,
        "test": job.is_test,
        **{name: _value(each) for name, each in answers.items()},
        "set_at": {name: each.span and _place(each.span) for name, each in answers.items()},
    }


def _place(span: Span) -> dict[str, object]:
    return {"filename": span.path, "location": location(span.start)}


def _value(answer: Answer) -> object:
    if not isinstance(value := answer.value, float):
        return value
    return "none" if value == inf else int(value) if value.is_integer() else round(value, 6)


def _table(
    jobs: list[JobListing], titles: tuple[str, str], names: Sequence[str], places: dict[str, int]
) -> str:
    """What is set in another file gets the number of a footnote, which is added to `places`."""

    def cell(job: JobListing, name: str) -> str:
        answer = _answer(job, name)
        if answer.span is None or answer.span.path == job.span.path:
            return _words(name, answer)
        return f"{_words(name, answer)} [{places.setdefault(_line(answer.span), len(places) + 1)}]"

    rows = [
        (_line(job.span), job.name, job.framework, *(cell(job, e) for e in names), job.policy)
        for job in jobs
    ]
    headings = (each.replace("_", " ") for each in names)
    return table(("place", *titles, *headings, "retry policy"), rows)


def _line(span: Span) -> str:
    return f"{span.path}:{span.start.row}"


def _words(name: str, answer: Answer) -> str:
    value = _value(answer)
    if value is None or isinstance(value, bool):
        return {None: "?", True: "yes", False: "no"}[value]
    if value == "none":
        return "no end" if name == "attempts" else "none"
    return f"{value} s" if name == "time_limit" else str(value)


def _summary(jobs: list[JobListing], calls: int, tests: int) -> str:
    records = [_record(each) for each in jobs]

    def row(label: str, name: str, test: Callable[[dict[str, object]], bool]) -> tuple[str, ...]:
        unknown = sum(each[name] is None for each in records)
        count = f"{sum(map(test, records))} of {len(jobs)}"
        return label, f"{count}, and {unknown} not known" if unknown else count

    rows = [
        row("Never retried", "attempts", lambda e: e["attempts"] == 1 and not e["manual_retry"]),
        row("No time limit", "time_limit", lambda e: e["time_limit"] == "none"),
        row("Lost when a worker is killed", "redelivered", lambda e: e["redelivered"] is False),
    ]
    rows = rows if jobs else []
    rows += [("Retried calls", str(calls))] if calls else []
    rows += [("Left out as test code", str(tests))] if tests else []
    return "".join(f"{label}: {text}\n" for label, text in rows)
