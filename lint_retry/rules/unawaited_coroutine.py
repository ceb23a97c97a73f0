"""A coroutine is called and never awaited, so its work is not done.

## Why it matters

Calling an `async def` only makes a coroutine. If that is dropped, none of its body runs, and the
caller goes on as if it had. In a condition it is always true, and equal to nothing. The only sign
is a `RuntimeWarning`, which Python prints once for each line.

## Example

```python
import asyncio

async def is_paid(order):
    return await order.balance() == 0

async def ship(order):
    while not is_paid(order):  # expect: LRT206
        asyncio.sleep(60)  # expect: LRT206
    await order.dispatch()
```

Await it, or make a task of it:

```python
import asyncio

async def is_paid(order):
    return await order.balance() == 0

async def ship(order):
    while not await is_paid(order):
        await asyncio.sleep(60)
    await order.dispatch()
```

## Limits

It is an **error**, for Python only. The call must resolve to an `async def` of the project, or to
one of the catalog's `coroutines`, such as those of asyncio, httpx and SQLAlchemy's `AsyncSession`.
It counts when it is:

- a statement of its own, or tested or compared by an `if`, a `while`, a `match` or an
  `assert`;
- taken apart: indexed, unpacked, iterated or asked for an attribute of the result, as in
  `await load().name`;
- assigned to a local variable that is only tested, or is taken apart before any other use;
- returned by an `async def`, unless that is annotated to return an `Awaitable` or a `Coroutine`.

One that is passed on, or returned by a plain function, is not followed. These are doubts, which
only `--strict` reports:

- a coroutine that is returned by a function with no annotation to say otherwise, or with an alias
  that cannot be read;
- one that is taken apart where `AttributeError` or `TypeError` is caught;
- a variable that a later `eval`, `exec`, `locals()` or `vars()` may read;
- a decorator of the function or its class, unless it is known to leave a coroutine function;
- a class with a metaclass or an `__init_subclass__` of the project's own;
- a subclass that overrides it with a plain method, or a declaration with no body;
- a name that is also assigned to, or is used in a file with `async_to_sync`;
- a call in a branch that a constant switches off, or whose other branch awaits or runs that call;
- test code.

## Fix

In a coroutine, the edit adds `await`. It is only suggested: work that never ran will now run, and
the caller will wait for it. There is no edit for a call that is indexed or asked for an attribute.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.stalls.coroutine_uses import taken_apart
from lint_retry.analysis.stalls.unawaited import Unawaited, unawaited_calls
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.model.tree import Assign, Attribute, Jump, Operation, spelling
from lint_retry.rules.fixes.waits import add_await
from lint_retry.rules.support.reporting import note, report


def check(file: Subject) -> Iterator[Finding]:
    for found in unawaited_calls(file.module):
        call, definition = found.call, found.definition
        is_used = found.statement is not call.node
        harm = f", and the {_user(found)} the coroutine in place of its result" * is_used
        # In a chain, the `await` that is there may only be misplaced.
        is_in_chain = isinstance(found.statement, Attribute | Operation) and _is_taken_apart(found)
        yield report(
            "LRT206",
            call,
            f"`{spelling(call.node)}` is not awaited, so it never runs{harm}",
            help="await it, or make a task of it"
            if call.frame.is_async
            else "await it from a coroutine, or run it with `asyncio.run`",
            notes=[note(definition, "calling this only makes a coroutine")] if definition else [],
            fix=None if is_in_chain else partial(add_await, call),
            doubts=found.doubts,
        )


def _is_taken_apart(found: Unawaited) -> bool:
    return taken_apart(found.statement) is found.call.node


def _user(found: Unawaited) -> str:
    if _is_taken_apart(found):
        return "code takes apart"
    if isinstance(found.statement, Jump):
        return "caller gets"
    # The subject of a `match` is assigned too, to a variable that is not written.
    is_named = isinstance(found.statement, Assign) and found.statement.start < found.call.node.start
    return "variable holds" if is_named else "test sees"
