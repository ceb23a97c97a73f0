"""A `lint-retry: ignore` comment silences nothing, or names no known rule.

## Why it matters

A comment that has outlived its finding will hide the next one on that line. A misspelt code hides
nothing, though its author believes that it does.

## Example

```python
total = sum(prices)  # lint-retry: ignore[LRT101] once a retry  # expect: LRT002
```

```ruby
total = prices.sum # lint-retry: ignore[LRT101] once a retry # expect: LRT002
```

## Limits

It is always a **warning**. A comment that is needed only under `--strict`, or by a rule that the
run leaves out, counts as used. `# noqa` comments are shared with other tools, and are never
reported.
"""
