"""A blocking call stalls an event loop, the gevent hub or an Async reactor.

## Why it matters

One thread runs every task. While a call blocks it, no other request is served, no timeout fires and
no signal handler of the loop runs. The call may be several helpers down, in another file.

## Example

```python
import requests
from fastapi import FastAPI

app = FastAPI()

def supplier_stock(url):
    return requests.get(url, timeout=5).json()

@app.post("/restock")
async def restock(url):
    return supplier_stock(url)  # expect: LRT203
```

Use the library's async form, or hand the call to a thread:

```python
import asyncio
import requests
from fastapi import FastAPI

app = FastAPI()

def supplier_stock(url):
    return requests.get(url, timeout=5).json()

@app.post("/restock")
async def restock(url):
    return await asyncio.to_thread(supplier_stock, url)
```

In Ruby, a native client does not give way to the fiber scheduler:

```ruby
require "async"
require "rdkafka"

Async do
  producer = Rdkafka::Config.new({}).producer
  producer.flush # expect: LRT203
end
```

## Limits

It is a **warning** when other work shares the loop. In Ruby that is an `Async` block or Falcon, and
under gevent the patch. On asyncio it is an [entry point](../frameworks.md#entry-points), such as a
route, a handler, an async job or a callback, from which calls lead to the wait.

Where those calls include a guess, the wait must be for the network, or a sleep of 0.1 s or more. A
guess is a method that matches only by name, within one top-level folder, a function that is handed
on as a value, or a task that a start-up hook begins.

These are doubts, which only `--strict` reports:

- a coroutine with no known entry point, as most of a library's are;
- one that only start-up hooks and scripts run, and test code;
- any other wait behind a guess;
- a wait in only one of the overrides or other callees that a call may run;
- a wait in a generator expression that is kept, returned or handed to a function;
- a wait of less than 0.1 s, an enqueue, and a Redis or memcached command that does not block;
- in Python, a subprocess, a password hash, and a DNS look-up unless its host is taken from a URL;
- `connect` on a Python socket that is not seen to be made with `SOCK_STREAM`;
- a file that a coroutine itself opens, reads, writes or copies;
- a wait on a socket, a queue or a future in a plain callback;
- a call that fills a lazy attribute, or the cache of a decorator if that never expires;
- a helper that asks whether it is on a loop before it blocks.

Zero timeouts, a helper's file operations and taking a lock are not reported. Under gevent, the
reach is the file that patches, and what it calls or spawns. A plain function counts as a callback
of the loop only if its own file registers it.

## Fix

The edit is only suggested: check that the client may be used from another thread.
"""

from collections.abc import Iterator
from functools import partial
from math import inf

from msgspec.structs import replace

from lint_retry.analysis.graph.callers import Route, entry_of
from lint_retry.analysis.scopes.kinds import Reactor, of_kind
from lint_retry.analysis.stalls.seldom import regular_waits, why_seldom
from lint_retry.analysis.stalls.stalls import Stall, is_file_operation
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.summaries.waits import Wait
from lint_retry.model.finding import NO_ENTRY_POINT, Finding, Note
from lint_retry.rules.fixes.waits import move_to_thread
from lint_retry.rules.support.reporting import note, report
from lint_retry.rules.support.stall_evidence import the_wait, wait_cause, wait_notes

_NOTICEABLE_WAIT = 0.1


def check(file: Subject) -> Iterator[Finding]:
    yield from _waits(file)
    yield from _file_operations(file)


def _waits(file: Subject) -> Iterator[Finding]:
    for found in file.stalls:
        reactors, entry = of_kind(Reactor, found.point.scopes), found.wait.entry
        is_lock = entry.is_brief and entry.waits_on == "state"
        if not reactors or not found.blocks_thread or is_lock:
            continue
        reactor = reactors[-1]
        # A coroutine further down is on the loop itself, and is reported there.
        if found.reached.is_in_coroutine or (reactor.has_scheduler and found.wait.yields):
            continue
        stall = _regular(found)
        doubts, notes = list(_doubts(stall)), [note(reactor.site, f"this runs on {reactor.name}")]
        if not reactor.has_scheduler:
            route = entry_of(stall.point.frame)
            doubts += _route_doubts(route, stall.wait)
            if entry.waits_on == "state" and not stall.point.frame.is_async:
                doubts.append("a callback may be called only when it need not wait")
            notes = _route_notes(route) if route else notes
        yield report(
            "LRT203",
            stall.point.ref,
            f"{the_wait(stall)} blocks {reactor.name}, so every other task waits for it",
            help=_remedy(stall),
            notes=[*notes, *wait_notes(stall)],
            fix=partial(move_to_thread, stall),
            cause=wait_cause(stall),
            doubts=doubts,
        )


def _file_operations(file: Subject) -> Iterator[Finding]:
    for point in file.points:
        if point.frame.is_async and is_file_operation(point):
            for reactor in of_kind(Reactor, point.scopes)[-1:]:
                yield report(
                    "LRT203",
                    point.ref,
                    f"this file operation blocks {reactor.name}, so every other task waits for it",
                    help="do the work on the file in a thread",
                    notes=[note(reactor.site, f"this runs on {reactor.name}")],
                    doubts=["the file may be small, and on a local disk"],
                )


def _regular(stall: Stall) -> Stall:
    """The same wait by a way that is taken every time, if there is one."""
    if not any(map(why_seldom, stall.reached.chain())):
        return stall
    others = regular_waits(stall.point.frame.world).at(stall.point)
    return next((replace(stall, reached=e) for e in others if e.what == stall.wait), stall)


def _doubts(stall: Stall) -> Iterator[str]:
    yield from filter(None, map(why_seldom, stall.reached.chain()))
    if doubt := stall.loop_doubt():
        yield doubt
    yield from stall.reached.doubts()
    wait = stall.wait
    longest = inf if wait.seconds is None else wait.seconds
    # Only a sleep takes the whole of its bound.
    if longest < _NOTICEABLE_WAIT or (longest == _NOTICEABLE_WAIT and not wait.entry.is_sleep):
        yield f"it lasts less than {_NOTICEABLE_WAIT} s"


def _route_doubts(route: Route | None, wait: Wait) -> Iterator[str]:
    if route is None:
        yield NO_ENTRY_POINT
    elif not route.shares_loop:
        yield "nothing else is known to share its loop"
    elif route.is_guess and not _is_always_slow(wait):
        yield "the way from its entry point is a guess"


def _is_always_slow(wait: Wait) -> bool:
    is_known_sleep = wait.entry.waits_on == "clock" and wait.seconds is not None
    return is_known_sleep or wait.entry.waits_on in ("peer", "process")


def _route_notes(route: Route) -> list[Note]:
    """The entry point, and the last call on the way from it."""
    name, entry = route.start.qualified_name, route.entry
    notes = [note(entry.site, f"`{name}` is {entry.point.name}")]
    for last in route.calls[-1:]:
        notes.append(note(last.site, f"which {'may lead' if route.is_guess else 'leads'} here"))
    return notes


def _remedy(stall: Stall) -> str:
    entry, frame = stall.wait.entry, stall.point.frame
    if not of_kind(Reactor, stall.point.scopes)[-1].has_scheduler:
        thread = "make the call in a thread"
    elif frame.is_ruby:
        thread = "make the call in a thread: `Thread.new { ... }.value`"
    else:
        thread = "make the call in `gevent.get_hub().threadpool`"
        return (
            f"call `{entry.cooperates_after[0]}()` at start-up, or {thread}"
            if entry.cooperates_after
            else thread
        )
    is_another_way = entry.async_form and "thread" not in entry.async_form.lower()
    return f"use {entry.async_form}, or {thread}" if is_another_way else thread
