"""A job is enqueued inside the transaction that writes its record.

## Why it matters

The queue does not wait for the commit. A worker that is quick enough looks for a row that it cannot
see yet, or reads the row as it was. The job then fails, does nothing, or works from old data, and
only under load. After a rollback it runs all the same.

## Example

```python
from celery import shared_task
from django.db import transaction
from shop.models import Order

@shared_task
def send_receipt(order_id):
    Order.objects.get(pk=order_id).mail_receipt()

@transaction.atomic
def place(cart):
    order = Order.objects.create(cart=cart)
    send_receipt.delay(order.pk)  # expect: LRT401
```

```ruby
class ReceiptJob
  include Sidekiq::Job

  def perform(id) = Order.find(id).mail_receipt
end

class Order < ApplicationRecord
  after_create { ReceiptJob.perform_async(id) }  # expect: LRT401
end
```

Send the job once the transaction has committed:

```python
from functools import partial

from celery import shared_task
from django.db import transaction
from shop.models import Order

@shared_task
def send_receipt(order_id):
    Order.objects.get(pk=order_id).mail_receipt()

@transaction.atomic
def place(cart):
    order = Order.objects.create(cart=cart)
    transaction.on_commit(partial(send_receipt.delay, order.pk))
```

```ruby
class ReceiptJob
  include Sidekiq::Job

  def perform(id) = Order.find(id).mail_receipt
end

class Order < ApplicationRecord
  after_create_commit { ReceiptJob.perform_async(id) }
end
```

## Limits

It is a **warning** when all of these hold:

1. A transaction is open, in this function or in a caller.
2. Nothing defers the job, and its queue is not in the same database.
3. The job is given the key of a record that the transaction has written, or Active Job the record.
   The key may be the record's `id`, or the value by which it was looked up. Any other of its
   attributes, such as `order.shop_id`, counts if the job queries the record's model, or names it as
   an association does by default: `shop.orders`.
4. The job reads the database, or Active Job is handed the record itself.
5. The job has no delay. One of 5 seconds or more, or of unknown length, is not reported at all.
6. The record is new, as under a receiver's `if created`, or the job reads a field that the
   transaction sets.

The fields that are set are the attributes assigned before a `save`, those named to `update` or in
`update_fields`, the column and states of an enum or a state machine's event, and those that a
callback asks about, as with `saved_change_to_status?`. They are compared by name with the job's
attributes and queries. Where any field may have changed, as in any other callback or a form's
`save`, reading any field of the row is enough, except in mail, for a logger or in a handler.
Another model's row that the job goes on to find by it does not count. A Django job that saves its
row whole needs every field, since it would put the old values back.

[Transactions](../frameworks.md#transactions) lists what opens a transaction, and what defers a job
in each version of a library. The finding is on the enqueue if that is in the file of the
transaction. Otherwise it is on the call that leads there, since the callee may be right for its
other callers. A call is not reported if its constant argument fails an `==`, `in` or `when` on the
way to the enqueue.

These are doubts, which only `--strict` reports:

- enqueues that fail only 3 or 6;
- a row that may be new, or is sought by a field that changes, if the job names the error for a
  missing row and retries on it;
- an updated row, if the job's first query waits for its lock, by `select_for_update()` or `lock`;
- a delay under 5 seconds, which is seldom there for any other reason;
- a block that always rolls back;
- an enqueue that runs only if `in_atomic_block` or `transaction_open?` is false;
- an enqueue, or a job's read, in only one of the overrides or other callees that a call may run;
- an enqueue behind a test that a caller's constant seems to decide against it: one that passes
  through a variable or a loop, becomes a record's enum state, or is missing from a named list or
  mapping;
- an enqueue behind a callee's test of an argument for one of the project's classes, by a `case`,
  `is_a?` or `isinstance`, unless the argument is known to be of that class;
- those for which a version, a setting, a base class or the queue adapter is not known;
- a `post_save` receiver whose model is not seen to be saved in a transaction;
- a save that may change any field, if the job queries only models that have not changed.

A field that only a template reads, or a method that cannot be resolved, is not seen.

## Fix

The edit is only suggested. It hands the enqueue to Django's `on_commit` or, where the project has
one, to Ruby's commit hook. Check that nothing waits for the job inside the transaction, and that
your tests commit. There is no edit when the result of the enqueue is used, or when a handler guards
it, which would no longer see the broker's errors. Nor is there one where a Ruby block would read a
variable that has changed by then.

Moving the call below the block is not enough when a caller has a transaction of its own.
"""

from collections.abc import Hashable, Iterator
from functools import partial

from lint_retry.analysis.subject import Subject
from lint_retry.analysis.transactions.races import Race
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.finding import Cause, Finding, Note
from lint_retry.model.tree import Attribute
from lint_retry.rules.fixes.commits import send_on_commit
from lint_retry.rules.support.reporting import call_steps, note, report, span_of


def check(file: Subject) -> Iterator[Finding]:
    # Each call that surely races is reported. An enqueue in doubt is reported once in a file.
    seen: set[Hashable] = set()
    for race in sorted(file.races, key=lambda each: len(each.doubts)):
        at, enqueue = _place(race, file), race.route[-1].node
        if (at.node, enqueue) not in seen and not (race.doubts and enqueue in seen):
            seen |= {(at.node, enqueue), enqueue}
            yield _finding(race, at)


def _place(race: Race, file: Subject) -> Ref:
    places = (race.route[-1].ref, race.route[0].ref, race.opening.site)
    return next(each for each in places if each.frame.source is file.module.source)


def _finding(race: Race, at: Ref) -> Finding:
    opening, enqueue, job = race.opening, race.route[-1], f"`{race.send.name}`"
    is_direct = at.node is enqueue.node
    if race.written is None:
        harm = "may miss its changes"
    else:
        harm = "may not find the new row" if race.written.is_new else "may read the old row"
    what = f"{job} is enqueued" if is_direct else f"this leads to an enqueue of {job}"
    return report(
        "LRT401",
        at,
        f"{what} before the transaction commits, so the job {harm}",
        help=(opening.hooked and opening.hooked.hook.remedy) or opening.database.remedy,
        notes=[each for each in _notes(race) if each.span != span_of(at)],
        cause=None if is_direct else Cause(span_of(enqueue.ref), f"the enqueue of {job}"),
        doubts=race.doubts,
        fix=partial(send_on_commit, race) if is_direct else None,
    )


def _notes(race: Race) -> Iterator[Note]:
    opening, (*above, enqueue) = race.opening, (each.ref for each in race.route)
    if opening.hooked:
        yield note(opening.site, f"as {opening.hooked.hook.name}, this runs in a transaction")
    else:
        yield note(
            opening.site, f"the transaction {'commits' if opening.is_implicit else 'opens'} here"
        )
    if race.saved_at:
        yield note(race.saved_at, "this has the model saved in a transaction")
    if race.written and race.written.site != opening.site:
        yield note(race.written.site, "the row is written here")
    yield from call_steps(above)
    yield note(enqueue, "the job is enqueued here", is_step=True)
    if race.read:
        node = race.read.node
        what = f"`{node.name}`" if isinstance(node, Attribute) else "the database"
        yield note(race.read, f"the job reads {what} here")
