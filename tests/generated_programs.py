"""Seeded jobs and lock holders, with clean-up, callers, early exits and odd syntax.

Each program is one file with names of its own, made from `N`. It reaches the world only through
`Probe`, which notes each step and fails at `charge` when told to.
"""

from textwrap import indent


def _block(*parts, step="    "):
    return indent("\n".join(filter(None, parts)), step) + "\n"


def _mostly(random, usual, *others):
    return usual if random.random() < 0.65 else random.choice(others)


def python_job(random):
    logging = random.choice(
        [
            'Probe.log("logged")',
            'Probe.log(\n    "logged",\n); Probe.log("twice")',
            'Probe.log("""two\nlines""")',
            "if early: Probe.log(f'{early!r:>5}')",
            "pass",
        ]
    )
    ending = _mostly(
        random, "", "return", "return False", 'return Probe.note("undone")', "# Never raise.",
        "if early:\n    return 1",
    )  # fmt: skip
    caught = random.choice(["", " Exception", " OSError as e", "(KeyError, ConnectionError)"])
    body = f"try:\n    Probe.charge()\nexcept{caught}:\n" + _block(logging, ending)
    body += _mostly(random, "", 'else: Probe.note("else")', 'finally:\n    Probe.note("closed")')
    if opening := _mostly(random, "", "if not early:", "with Probe.atomic():", "for _ in 'ab':"):
        body = f"{opening}\n{_block(body)}"
    before = _mostly(random, "", "if early: return 0")
    after = _mostly(random, "", 'Probe.note("cleaned")', "return True")
    caller = _mostly(
        random, "jobN.delay(early)", "jobN(early)", "list(map(jobN, [early]))",
        "(lambda run=jobN: run(early))()",
    )  # fmt: skip
    return (
        "from celery import shared_task\nfrom probe import Probe\n"
        "@shared_task(autoretry_for=(ConnectionError,))\n"
        f"def jobN(early):\n{_block(before, body, after, step=random.choice(['    ', '  ']))}"
        f"def caller(early):\n{_block(caller, 'return 1')}"
        "ENTRIES = {'queue': lambda early: jobN.delay(early, now=True), 'caller': caller}\n"
    )


def python_holder(random):
    early = _mostly(
        random, "", "if early:\n    LOCKN.release()  # early\n    return 0",
        "if early:\n    LOCKN.release()\n    return LOCKN.locked()",
        "if early:\n    LOCKN.release()\n    return Probe.held(LOCKN)", "if early: return 0",
        "if early:\n    Probe.later(LOCKN.release)\n    return 0",
        "if early:\n    LOCKN.release()\n    raise KeyError('early')",
    )  # fmt: skip
    work = random.choice(
        [
            "await Probe.wait()",
            'Probe.note("""two\nlines""")  # kept\n\nawait Probe.wait(\n)',
            "try:\n    await Probe.wait()\nexcept KeyError:\n    LOCKN.release()\n    raise",
        ]
    )
    body = "\n".join(
        filter(None, ["await LOCKN.acquire()", early, work, "LOCKN.release()  # done"])
    )
    if recovery := _mostly(random, "", "LOCKN.release()", "Probe.note('caught')", "undo()"):
        body = f"try:\n{_block(body)}except OSError:\n{_block(recovery)}"
    undo = "LOCKN.release()" if recovery == "undo()" else _mostly(random, "pass", "LOCKN.release()")
    return (
        "import asyncio\nfrom probe import Probe\nLOCKN = asyncio.Lock()\n"
        f"async def holder(early):\n{_block(body, _mostly(random, '', 'return 2'))}"
        f"def undo():\n{_block(undo)}"
        "async def caller(early):\n    try: await holder(early)\n    except OSError: undo()\n"
        "ENTRIES = {'holder': holder, 'caller': caller}\n"
        "def is_held(): return LOCKN.locked()\n"
    )


def ruby_job(random):
    logging = random.choice(
        [
            'Probe.log "logged"',
            "Probe.log(<<~TEXT)\n  two\n  lines\nTEXT",
            'Probe.log("a"); Probe.log("b") if early',
            "",
        ]
    )
    ending = _mostly(
        random, "", "nil", "return", 'return Probe.note("undone")', "# Never raise.",
        "return 1 if early", '{ undone: Probe.note("undone") }',
    )  # fmt: skip
    caught = random.choice(["", " => e", " StandardError then", " KeyError, IOError => e"])
    final = _mostly(random, "", 'else Probe.note("else")\n', 'ensure\n  Probe.note("closed")\n')
    body = _mostly(
        random, f"begin\n  Probe.charge\nrescue{caught}\n{_block(logging, ending)}{final}end",
        "Probe.charge rescue nil", 'Probe.charge rescue Probe.note("undone")',
        'begin; Probe.charge; rescue; Probe.note("logged") end', "begin; Probe.charge; rescue; end",
    )  # fmt: skip
    if opening := _mostly(random, "", "unless early", "Probe.atomic do", "2.times do"):
        body = f"{opening}\n{_block(body)}end"
    before = _mostly(random, "", "return 0 if early")
    after = _mostly(random, "", 'Probe.note("cleaned")', "true")
    caller = _mostly(random, "JobN.perform_async(early)", "JobN.new.perform(early)")
    return (
        "class JobN\n  include Sidekiq::Job\n  sidekiq_options retry: 5\n"
        f"  def perform(early)\n{_block(before, body, after)}  end\nend\n"
        "$entries = {\n  queue: ->(early) { JobN.perform_async(early, now: true) },\n"
        f"  caller: ->(early) {{ {caller}; 1 }}\n}}\n"
    )


def ruby_holder(random):
    early = _mostly(
        random, "", "if early\n  LOCKN.unlock # early\n  return 0\nend", "return 0 if early",
        "if early\n  LOCKN.unlock\n  return LOCKN.locked?\nend", "LOCKN.unlock and return if early",
    )  # fmt: skip
    work = random.choice(["", "Probe.note(<<-TEXT) # kept\n  two\nTEXT", 'Probe.note("a\n b")'])
    lines = ["LOCKN.lock", early, work, "Probe.charge", "raise IOError if Probe.down?"]
    body = "\n".join(filter(None, [*lines, "LOCKN.unlock # done", _mostly(random, "2", "")]))
    recovery = _mostly(random, "", "rescue IOError\n  LOCKN.unlock\n  3\n", "rescue IOError\n  3\n")
    undo = _mostly(random, "nil", "LOCKN.unlock")
    return (
        f"LOCKN = Mutex.new\ndef holderN(early)\n{_block(body)}{recovery}end\n"
        f"def callerN(early)\n  holderN(early)\nrescue IOError\n  {undo}\nend\n"
        "$entries = { holder: method(:holderN), caller: method(:callerN) }\n"
        "$is_held = -> { LOCKN.locked? }\n"
    )
