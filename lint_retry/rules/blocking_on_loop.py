"""A blocking call stalls an event loop, the gevent hub or an Async reactor.

## Why it matters

One thread runs every task. While a call blocks it, no other request is served, no timeout fires and
no signal handler of the loop runs. The call may be several helpers down, in another file.

## Example

```python
import requests

def supplier_stock(url):
    return requests.get(url, timeout=5).json()

async def restock(url):
    return supplier_stock(url)  # expect: LRT203
```

Use the library's async form, or hand the call to a thread:

```python
import asyncio
import requests

def supplier_stock(url):
    return requests.get(url, timeout=5).json()

async def restock(url):
    return await asyncio.to_thread(supplier_stock, url)
```

## Limits

- Zero timeouts, file operations and taking a lock are not reported.
- Under gevent, the reach is the file that patches, and what it calls or spawns.
- These are reported only under `--strict`: tests; start-up hooks and what only they await; a
  coroutine that has a loop to itself, as a script's has; a call that fills a cache or a lazy
  attribute; and a helper that asks whether it is on a loop before it blocks.

## Fix

The edit is only suggested: check that the client may be used from another thread.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.scopes.kinds import Reactor, of_kind
from lint_retry.analysis.stalls.quiet import checks_for_loop, has_loop_to_itself, is_cached
from lint_retry.analysis.stalls.stalls import Stall
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.waits import move_to_thread
from lint_retry.rules.support.reporting import note, report
from lint_retry.rules.support.stall_evidence import the_wait, wait_cause, wait_notes


def check(file: Subject) -> Iterator[Finding]:
    for stall in file.stalls:
        reactors = of_kind(Reactor, stall.point.scopes)
        if not reactors or not stall.blocks_thread or stall.wait.entry.is_brief:
            continue
        # A coroutine further down is on the loop itself, and is reported there.
        if stall.reached.is_in_coroutine or (reactors[-1].has_scheduler and stall.wait.yields):
            continue
        reactor = reactors[-1]
        yield report(
            "LRT203",
            stall.point.ref,
            f"{the_wait(stall)} blocks {reactor.name}, so every other task waits for it",
            help=_remedy(stall),
            notes=[note(reactor.site, f"this runs on {reactor.name}"), *wait_notes(stall)],
            fix=partial(move_to_thread, stall),
            cause=wait_cause(stall),
            doubts=list(_doubts(stall)),
        )


def _doubts(stall: Stall) -> Iterator[str]:
    chain = list(stall.reached.chain())
    if any(map(is_cached, chain)):
        yield "it fills a cache"
    if any(map(checks_for_loop, chain)):
        yield "the helper asks whether it is on a loop"
    if has_loop_to_itself(stall.point.frame):
        yield "it seems to have a loop to itself"


def _remedy(stall: Stall) -> str:
    entry, frame = stall.wait.entry, stall.point.frame
    if frame.is_async:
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
