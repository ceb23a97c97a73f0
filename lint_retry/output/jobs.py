"""The list of --list-jobs, as tables or as JSON."""

from collections.abc import Callable, Sequence
from math import inf

from lint_retry.model.finding import Answer, JobListing
from lint_retry.model.source import Span
from lint_retry.output.documents import dump
from lint_retry.output.escaping import plain
from lint_retry.output.json import location
from lint_retry.output.tables import table

_HEADINGS = {
    "attempts": "attempts",
    "manual_retry": "manual retry",
    "time_limit": "time limit",
    "redelivered": "redelivered",
    "scheduled": "scheduled",
}
_UNKNOWN = Answer(None)


def render_jobs(jobs: Sequence[JobListing], as_json: bool) -> str:
    if as_json:
        return dump([_record(each) for each in jobs])
    shown = [each for each in jobs if not each.is_test]
    queued = [each for each in shown if each.kind == "job"]
    calls = [each for each in shown if each.kind != "job"]
    places: dict[str, int] = {}
    parts = [
        _table(queued, ("job", "framework"), list(_HEADINGS), places),
        _table(calls, ("retried call", "library"), ["attempts"], places),
        "".join(f"[{number}] {plain(place)}\n" for place, number in places.items()),
        _summary(queued, len(calls), len(jobs) - len(shown)),
    ]
    return "\n".join(filter(None, parts))


def _record(job: JobListing) -> dict[str, object]:
    answers = {name: job.answers.get(name, _UNKNOWN) for name in _HEADINGS}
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
    jobs: list[JobListing], titles: tuple[str, str], names: list[str], places: dict[str, int]
) -> str:
    """What is set in another file gets the number of a footnote, which is added to `places`."""

    def cell(job: JobListing, name: str) -> str:
        answer = job.answers.get(name, _UNKNOWN)
        if answer.span is None or answer.span.path == job.span.path:
            return _words(name, answer)
        return f"{_words(name, answer)} [{places.setdefault(_line(answer.span), len(places) + 1)}]"

    rows = [
        (_line(job.span), job.name, job.framework, *(cell(job, e) for e in names), job.policy)
        for job in jobs
    ]
    return table(("place", *titles, *(_HEADINGS[each] for each in names), "retry policy"), rows)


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
    def row(label: str, name: str, test: Callable[[dict[str, object]], bool]) -> tuple[str, ...]:
        records = [_record(each) for each in jobs]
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
