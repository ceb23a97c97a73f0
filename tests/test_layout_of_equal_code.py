"""Two pieces of code are the same whatever their comments, quotes and spaces."""

import pytest

HANDLERS = """\
class FetchJob < ActiveJob::Base
  retry_on Net::ReadTimeout, attempts: 3, queue: "slow" do |job, error|
    report(error)
  end
  retry_on StandardError, attempts: 3, queue: "slow" do |job, error|
    report(error)
  end
  def perform(id) = Net::HTTP.get(URI(id))
end
"""

KEYED = """\
import redis

store = redis.Redis()


def sync(id):
    if store.set(f"lock-{id}", 1, nx=True):
        work()
        store.delete(f"lock-{id}")
"""

PAIRED = """\
def sync(locks):
    locks["sync"].acquire()
    work()
    locks["sync"].release()
"""

BRANCHES = """\
async def send(text):
    pass


async def tell(is_async):
    if is_async:
        await send("a")
    else:
        send("a")
"""


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("report(error)", "report(error) # Tell us.", []),
        ("report(error)", "report error", []),
        ('"slow"', "'slow'", []),
        ("report(error)", "report(job)", ["a.rb:2 LRT105"]),
        ("|job, error|", "|error, job|", ["a.rb:2 LRT105"]),
        ('"slow"', '"fast"', ["a.rb:2 LRT105"]),
    ],
)
def test_a_handler_is_hidden_only_by_one_that_does_something_else(project, old, new, found):
    project.write({"a.rb": HANDLERS.replace(old, new, 1)})
    assert project.found("--strict") == found


@pytest.mark.parametrize("code", [KEYED, PAIRED, BRANCHES], ids=["key", "receiver", "call"])
def test_other_quotes_change_no_finding(project, code):
    project.write({"a.py": code})
    expected = project.found(), project.found("--strict")
    project.write({"a.py": code.replace('"', "'", 2)})
    assert expected[1]
    assert (project.found(), project.found("--strict")) == expected
