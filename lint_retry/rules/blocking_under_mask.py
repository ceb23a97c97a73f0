"""An unbounded blocking call is made while termination signals are deferred.

## Why it matters

A worker that cannot see SIGTERM cannot shut down. If the peer never answers, the process stays
until it is killed, and loses whatever it held. Signals are deferred by `pthread_sigmask`, by
`SIG_IGN`, by a handler that only sets a flag, and by `Thread.handle_interrupt`. Ruby's Async, and
so Falcon, defers them around every task: there, a native call such as gRPC's or Spanner's hangs
with no mask in sight.

## Example

```ruby
class Stock
  def initialize(host)
    @stub = Inventory::Service::Stub.new(host, :this_channel_is_insecure)
  end

  def reserve(request)
    Thread.handle_interrupt(SignalException => :never) do
      @stub.reserve(request) # expect: LRT201
    end
  end
end
```

```python
import signal
import threading
from confluent_kafka import Consumer

def consume(consumer: Consumer):
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda number, frame: stopping.set())
    while not stopping.is_set():
        handle(consumer.poll())  # expect: LRT201
```

Bound the call, so that the signal gets its turn:

```python
import signal
import threading
from confluent_kafka import Consumer

def consume(consumer: Consumer):
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda number, frame: stopping.set())
    while not stopping.is_set():
        handle(consumer.poll(1.0))
```

## Limits

It is an **error** when the call always waits on a peer or a child process, or is a sleep, and can
outlast `shutdown-grace`. A bound of unknown length counts as a bound, and so does an enclosing
timeout that can interrupt the call. A wait that the signal's handler ends is correct. These are
doubts, which only `--strict` reports:

- only SIGINT is deferred, as in a child that leaves Ctrl-C to its parent;
- `pthread_sigmask` is called in a function that is only ever run as a thread;
- a sleep of unknown length, or of at least a second but within the grace;
- a wait that may be over before it starts: on a raw socket, a queue, a future or `Popen.wait`;
- a client that may have been given a limit where it was made, out of sight;
- a callee that is one of several.

## Fix

The limit in the suggested edit is a placeholder. Choose one, and handle its expiry.
"""

from collections.abc import Iterator
from functools import partial

from lint_retry.analysis.doubts import ENDS_WITHIN_GRACE
from lint_retry.analysis.graph.callers import callers
from lint_retry.analysis.scopes.kinds import Mask
from lint_retry.analysis.stalls.stalls import Stall
from lint_retry.analysis.subject import Subject
from lint_retry.model.finding import Finding
from lint_retry.rules.fixes.waits import add_bound
from lint_retry.rules.support.reporting import note, report
from lint_retry.rules.support.stall_evidence import (
    bound_help,
    duration,
    the_wait,
    wait_cause,
    wait_notes,
)

_SHORTEST_SLEEP = 1
_HARM = {"SIGTERM": "the process cannot shut down", "SIGINT": "Ctrl-C does nothing"}


def check(file: Subject) -> Iterator[Finding]:
    grace = file.options.shutdown_grace
    for stall in file.stalls:
        signal = next(filter(stall.mask, _HARM), "")
        mask = stall.mask(signal)
        if mask is None or not stall.blocks_thread or not _delays(stall, grace):
            continue
        yield report(
            "LRT201",
            stall.point.ref,
            f"{the_wait(stall)} {duration(stall)} while {signal} is {mask.description}, "
            f"so {_HARM[signal]} until it ends",
            help=bound_help(stall),
            notes=[
                note(mask.site, f"{signal} is {mask.description} from here"),
                *wait_notes(stall),
            ],
            fix=partial(add_bound, stall, grace),
            cause=wait_cause(stall),
            doubts=[*_doubts(stall, signal, grace), *_thread_doubts(mask)],
        )


def _delays(stall: Stall, grace: float) -> bool:
    """A sleep always takes its whole time, so a short one counts too."""
    longest = stall.longest()
    if stall.wait.entry.is_sleep and longest == stall.wait.seconds:
        return longest is None or longest >= _SHORTEST_SLEEP
    return longest is not None and longest > grace


def _doubts(stall: Stall, signal: str, grace: float) -> Iterator[str]:
    if signal == "SIGINT":
        yield "SIGTERM still stops the process"
    if (longest := stall.longest()) is not None and longest <= grace:
        yield ENDS_WITHIN_GRACE
    yield from stall.doubts()


def _thread_doubts(mask: Mask) -> Iterator[str]:
    """To block signals in every thread but the main one is how POSIX means them to be handled."""
    kinds = {each.kind for each in callers(mask.site.frame)} if mask.mechanism == "blocked" else ()
    if kinds == {"thread"}:
        yield "it is blocked in this thread alone, and another may take it"
