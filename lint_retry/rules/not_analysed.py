"""A file cannot be read or parsed, or is past a limit.

## Why it matters

A silent run must mean that the code was checked. The message gives the cause and its position, and
every other file is still checked.

## Example

```python
def refund(order_id:  # expect: LRT001
```

```ruby
class RefundJob
  include Sidekiq::Job

  def perform(id)
    Order.find(id)).refund # expect: LRT001
  end
end
```

## Limits

It is always an **error**.

- A file that could hold a finding may be at most 2 MiB, and may nest at most 500 levels deep. A
  larger or deeper file that could hold none, such as generated data, is passed over.
- Python that is newer than the interpreter running lint-retry is accepted.
- The Ruby grammar cannot read every valid construct, and the rest of such a file is analysed. It is
  this rule if the construct touches a job, a scope or a lock, and otherwise a warning on standard
  error. An `end` that closes nothing counts as touching all the code above it.
"""

from lint_retry.model.finding import Finding
from lint_retry.model.source import PastLimitError, Position, Span, UnreadableError
from lint_retry.rules.registry import rule


def not_analysed(path: str, error: UnreadableError, *, is_partial: bool = False) -> Finding:
    start = error.position
    remedy = "split it" if isinstance(error, PastLimitError) else "correct it"
    if is_partial:
        remedy = "it may be valid, which `ruby -c` will tell; if so, write this line another way"
    return rule("LRT001").finding(
        Span(path, start, Position(start.row, start.column + 1)),
        f"this file was {'only partly' if is_partial else 'not'} analysed: {error.cause}",
        help=f"{remedy}, or leave the file out with `exclude`",
        anchor="file",
    )
