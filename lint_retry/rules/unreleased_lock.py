"""An error or a cancellation can skip the release of a lock.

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

A function that takes a lock and never releases it is taken to hand it on. Logging, and work on
values in memory, are taken not to fail. Tests are reported only under `--strict`.

## Fix

The edit turns the pair of calls into `with`, or moves the release into `finally` or `ensure`. There
is none where that could release twice. `--fix` applies it only if no path keeps the lock, and no
other code may release it.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.contention.leaks import leaks
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.releases import always_release
from lint_retry.rules.support.reporting import note, report


def check(file: Subject) -> Iterator[Finding]:
    for frame, paths in file.regions.items():
        for hold, escape, releases in leaks(paths, frame):
            cause = "an error" if escape.by_error else "a cancellation"
            yield report(
                "LRT305",
                hold.site,
                f"{cause} can skip the release of this {hold.lock.kind.name}, so it stays held",
                help="use `synchronize`, or unlock in `ensure`"
                if frame.is_ruby
                else "use `with`, or release in `finally`",
                notes=[
                    note(frame.ref(escape.node), f"{cause} here leaves it held"),
                    note(frame.ref(releases[-1]), "this is then never reached"),
                ],
                fix=partial(always_release, hold, releases),
            )
