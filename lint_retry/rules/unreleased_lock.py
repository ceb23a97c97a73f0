"""An error, a cancellation or an early exit can skip the release of a lock.

## Why it matters

Everything that wants the lock afterwards waits for ever. In a coroutine, `except Exception` is not
enough: a cancellation can arrive at any await, and is not an `Exception`.

## Example

```python
import asyncio

LOCK = asyncio.Lock()

async def top_up(quota, billing):
    await LOCK.acquire()  # expect: LRT305
    quota.limit += await billing.purchase()
    LOCK.release()
```

```ruby
class Routes
  def initialize
    @mutex = Mutex.new
  end

  def add(name)
    @mutex.lock # expect: LRT305
    @routes[name] = Resolver.lookup(name)
    @mutex.unlock
  end
end
```

Let the language release it:

```python
import asyncio

LOCK = asyncio.Lock()

async def top_up(quota, billing):
    async with LOCK:
        quota.limit += await billing.purchase()
```

## Limits

It is an **error** if the release can be skipped by an await or a yield, a `raise` at any depth, a
library call that is known to raise, or a `return`, `break` or `throw`. It is a **warning** if only
clean-up or a call that cannot be resolved can skip it, or if the lock may expire. Logging and work
in memory are taken not to fail.

Redis and advisory locks count, and so do the project's own classes and pairs of functions around a
lock. A function that never releases its lock is taken to hand it on.

These are doubts, which only `--strict` reports:

- an object of unknown class with `acquire` and `release`;
- other code may be meant to release it, as when the function does so only in a handler;
- only an unresolved call in clean-up can fail;
- the function then discards the lock;
- an Active Job that is `unique :until_executed` gives up, in `discard_on` or the block of a
  `retry_on`, and its class never calls `unlock!`. Its next enqueues are refused until the lock
  expires, which may be meant.

## Fix

The edit turns the pair of calls into `with`, or moves the release into `finally` or `ensure`. There
is none where that could release twice. `--fix` applies it only if no path keeps the lock, and no
other code may release it.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.contention.leaks import leaks
from lint_retry.analysis.contention.leases import kept_on_giving_up
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding, Severity
from lint_retry.rules.fixes.releases import always_release
from lint_retry.rules.support.reporting import note, report
from lint_retry.rules.support.stall_evidence import chain_notes

_SKIPPERS = {"error": "an error", "cancellation": "a cancellation", "exit": "an early exit"}


def check(file: Subject) -> Iterator[Finding]:
    yield from _in_functions(file)
    for job in file.jobs:
        if kept := kept_on_giving_up(job):
            site, handlers = kept
            yield report(
                "LRT305",
                site if site.frame.module is file.module else job.home,
                "a job that gives up keeps its uniqueness lock, so it is refused until expiry",
                help="call `unlock!` where it gives up, or make it unique `:until_executing`",
                notes=[note(each, "this ends the job, and skips the release") for each in handlers],
                severity=Severity.WARNING,
                doubts=["it may be meant not to run again so soon"],
            )


def _in_functions(file: Subject) -> Iterator[Finding]:
    for frame, paths in file.regions.items():
        for leak in leaks(paths, frame):
            hold, escape, lock = leak.hold, leak.escape, leak.hold.lock
            skipper = _SKIPPERS[escape.what.kind]
            # A key is set with an expiry as a rule, and an unknown class may have one.
            is_for_good = lock.is_catalogued and not (lock.expires or lock.kind.keyed_with)
            harm = "it stays held until it expires" if lock.expires else "it stays held"
            yield report(
                "LRT305",
                hold.site,
                f"{skipper} can skip the release of this {lock.kind.name}, so {harm}",
                help="release it in `ensure`, or use the block form, such as `synchronize`"
                if frame.is_ruby
                else "use `with`, or release in `finally`",
                notes=[
                    note(escape.point.ref, f"{skipper} here leaves it held"),
                    *chain_notes(escape, "this can raise"),
                    note(frame.ref(leak.releases[-1]), "this is then never reached"),
                ],
                severity=Severity.ERROR if leak.is_shown and is_for_good else Severity.WARNING,
                doubts=leak.doubts,
                fix=partial(always_release, hold, leak.releases),
            )
