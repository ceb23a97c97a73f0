"""A job with no time limit makes a network call with no timeout.

## Why it matters

requests, `urlopen`, smtplib and Ruby's http.rb have no timeout by default. When a peer accepts the
connection and never answers, the job neither ends nor fails, so it is not retried and nothing is
logged. It keeps its worker's slot, and a few such jobs stop the whole queue.

## Example

```python
import requests
from celery import shared_task

session = requests.Session()

def tell_buyer(url, lot):
    session.post(url, json={"lot": lot})  # expect: LRT205

@shared_task
def announce(url, lot):
    tell_buyer(url, lot)
```

```ruby
class AnnounceJob
  include Sidekiq::Job

  def perform(url, lot)
    HTTP.post(url, json: { lot: lot }) # expect: LRT205
  end
end
```

Give the call a timeout, or the job a time limit:

```python
import requests
from celery import shared_task

@shared_task
def announce(url, lot):
    requests.post(url, json={"lot": lot}, timeout=(5, 30))
```

## Limits

It is a **warning**, because a limit that is set outside the repository cannot be seen. A call is
reported once for each file whose jobs reach it, at the last step in that file. A suppression
comment at the call itself silences them all.

It is silent when the job has a limit of its own, from the application's settings or by its
framework's default; inside a timeout, be it a decorator's or an `around_perform`'s; when `**`
arguments may hold a timeout; and when the session is given an adapter that may add one. Database
drivers and other clients whose limits are usually set on the server do not count. These are
doubts, which only `--strict` reports:

- a job whose limit may be set out of sight: by its sender, its base class, its adapter, or settings
  that cannot be read;
- a client that is made out of sight, or is a subclass;
- Django's mail, unless the settings show that it goes by SMTP;
- a callee that is one of several.

## Fix

The limit in the suggested edit is a placeholder. Choose one, and handle its expiry.
"""

from collections.abc import Iterator
from functools import partial
from math import inf

from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.stalls.stalls import Stall
from lint_retry.analysis.stalls.unbounded import UnboundedWait, may_have_limit, unbounded_waits
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.summaries.search import Reached
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.finding import Cause, Finding
from lint_retry.rules.fixes.waits import add_bound
from lint_retry.rules.support.reporting import call_steps, note, report, span_of
from lint_retry.rules.support.stall_evidence import bound_help


def check(file: Subject) -> Iterator[Finding]:
    for job in file.jobs:
        for reached, decorator in unbounded_waits(job):
            chain = [*filter(None, [decorator]), *reached.chain()]
            # An inherited job that never comes to this file is reported in its base.
            if own := [each for each in chain if each.frame.source is file.module.source]:
                yield _finding(job, reached, chain, own[-1])


def _finding(job: Job, reached: Reached[UnboundedWait], chain: list[Ref], at: Ref) -> Finding:
    wait, stall = reached.what, Stall(reached)
    name = wait.entry.name
    is_below = at is not chain[-1]
    # One call can lead to several waits, which their homes tell apart.
    home = chain[-1].frame.qualified_name
    subject = f"the {name} that this leads to in `{home}`" if is_below else f"this {name}"
    return report(
        "LRT205",
        at,
        f"{subject} has no timeout, "
        f"and `{job.name}` has no time limit, so a silent peer holds the worker for good",
        help=bound_help(stall),
        notes=[
            note(job.home, "this job has no time limit"),
            *call_steps(each for each in chain[:-1] if each is not at),
            *[note(chain[-1], f"this {name} has no timeout", is_step=True)] * is_below,
            *[note(wait.site, "its client is made here")] * (wait.node is not chain[-1].node),
        ],
        fix=partial(add_bound, stall, inf),
        cause=Cause(span_of(wait.site), f"the {name}"),
        doubts=(
            *["the job's limit may be set out of sight"] * may_have_limit(job),
            *job.declaration.doubts,
            *stall.doubts(),
        ),
    )
