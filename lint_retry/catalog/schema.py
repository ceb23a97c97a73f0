"""The format of a catalog file, which users also write in their configuration.

Libraries are named by paths: `psycopg2.connect().cursor().execute` in Python and
`Rdkafka::Config.new().consumer().poll` in Ruby. `()` stands for the result of a call, whatever its
arguments. In a pattern, `*` matches within one name, `**` matches anything, and `{a,b}` gives
alternatives.
"""

from typing import Literal

from msgspec import Struct

Patterns = tuple[str, ...]
Names = tuple[str, ...]

Delivery = Literal["cancellation", "signal", "hub", "thread"]
"""How a timeout arrives: at an await, in a signal handler, from the gevent hub or the fiber
scheduler, or as an exception that another thread injects."""


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class Parameter(Entry, kw_only=True):
    """Where an argument goes. Positions count from 1, without the receiver."""

    keyword: str | None = None
    """`a.b` is the key or keyword `b` inside the argument `a`."""
    position: int | None = None


class Bound(Parameter, kw_only=True):
    """An argument that limits a wait."""

    on: str | None = None
    """The earlier call that takes it, such as the client's constructor. By default, the wait."""
    unit: float = 1
    """Seconds per unit: 0.001 for milliseconds."""
    forever: tuple[float | Literal["none"], ...] = ("none",)
    """The values that mean no limit."""
    no_wait: bool | None = None
    """For a flag such as `block`: the truth value with which the call returns at once."""


class Blocking(Entry, kw_only=True):
    """A call that waits."""

    calls: Patterns
    name: str = "call"
    """A noun for messages: "this Kafka poll"."""
    unless: Patterns = ()
    """Paths that match `calls` and do not wait."""
    unless_given: Patterns = ()
    """It does not wait if the receiver was built from one of these, such as an async channel."""
    only_if: dict[str, bool] = {}
    """It waits only when these keywords are passed with these values."""
    bounds: tuple[Bound, ...] = ()
    """The first that is passed decides."""
    default: float | None = None
    """Seconds after which it gives up when no bound is passed."""
    settings: Names = ()
    """Words that set a bound on the receiver (`settimeout`), where it is made or used."""
    global_settings: Names = ()
    """Words that set a bound for the whole process (`setdefaulttimeout`)."""
    is_sleep: bool = False
    """It always takes the whole of its bound."""
    is_brief: bool = False
    """It usually returns at once, as taking a lock does, so it is no reason to leave a loop."""
    is_awaited: bool = False
    """It suspends a coroutine and leaves the thread free."""
    runs_handlers: bool = True
    """A signal handler can run during it. In Ruby: another thread's `raise` ends it."""
    wakes: bool = False
    """Python only: it wakes often enough to see an exception injected into its thread."""
    yields: bool = False
    """It lets other greenlets (after gevent's patch) or fibers (under a scheduler) run."""
    cooperates_after: Names = ()
    """Words that make it yield and run handlers, wherever in the project (`patch_psycopg`)."""
    ended_by: Names = ()
    """Methods that end the wait when a signal handler calls them."""
    bound_with: str = ""
    """How to bound it, as an imperative: "pass `timeout=`"."""
    async_form: str = ""
    """What to use on an event loop, as a noun: "`grpc.aio`"."""


class Lock(Entry, kw_only=True):
    objects: Patterns
    """Paths of the lock itself: `threading.Lock()`."""
    name: str = "lock"
    blocks: Literal["thread", "task", "greenlet", "fiber"] = "thread"
    """What stops while waiting for it."""
    is_reentrant: bool = False
    is_counting: bool = False
    """A semaphore: its first argument says how many may hold it."""
    is_owned: bool = False
    """Only the thread or task that took it can release it."""
    is_external: bool = False
    """It lives outside the process, and its first argument names it."""
    is_shared_with_children: bool = False
    """A forked child sees the parent's release."""
    is_patched_by_gevent: bool = False
    acquire: Names = ("acquire",)
    release: Names = ("release",)
    hold: Names = ()
    """Ruby: methods that hold it for the length of their block."""


class Scope(Entry, kw_only=True):
    """A call that changes how the code inside it, or after it, can be interrupted."""

    calls: Patterns
    kind: Literal["mask", "timeout", "shield", "reactor", "patch"]
    name: str = ""
    reader: Literal["sigmask", "handler", "handle-interrupt"] | None = None
    """For masks whose arguments say what they defer. Without one, SIGTERM and SIGINT."""
    limit: Bound | None = None
    delivery: Delivery = "cancellation"
    raises: str | None = None
    """The exception that a timeout raises inside the scope."""
    raises_argument: Parameter | None = None
    shield_keyword: str | None = None
    """The scope is a shield when this keyword is true."""
    guards: Parameter | None = None
    """The scope covers this argument, as `wait_for` does."""
    is_switch: bool = False
    """It lasts from the call until the same call with no limit, as `signal.alarm` does."""


class Spawn(Entry, kw_only=True):
    """A call that runs code somewhere else."""

    calls: Patterns
    kind: Literal["thread", "task", "fiber", "generator", "greenlet", "fork", "job"]
    target: Parameter | None = None
    """The function or coroutine to run. In Ruby, the block."""
    start: Names = ()
    """Methods of the result that start it. Without any, the call does."""
    wait: Names = ()
    """Methods of the result that wait for it. `await` stands for awaiting it."""
    abandon_keywords: Names = ()
    """Awaiting it ignores cancellation, unless one of these is true."""


class Signal(Entry, kw_only=True):
    """An exception that steers a worker, and is no failure of the code that it passes through."""

    classes: Patterns
    kind: Literal["request", "time-limit", "shutdown", "cancel"]
    consequence: str
    """What follows when it is dropped, to complete "..., so"."""
    raised_by: Patterns = ()
    unless_false: str | None = None
    """A keyword of those calls that stops them from raising."""


class TimeLimit(Entry, kw_only=True):
    options: Names
    unit: float = 1
    delivery: Delivery
    raises: str
    hard_options: Names = ()
    """Options that have the worker killed, whatever it is doing."""


class Registration(Entry, kw_only=True):
    """A call that makes a job of a function defined elsewhere."""

    calls: Patterns
    function: Parameter


class Framework(Entry, kw_only=True):
    """A job queue or retry library. `a.b` in an option's name is `b` inside the option `a`."""

    name: str

    # How jobs are declared.
    decorators: Patterns = ()
    positional: Names = ()
    """The options that a decorator takes by position."""
    classes: Patterns = ()
    """Base classes and mixins."""
    methods: Names = ()
    """The methods of those classes that the worker calls. `self.x` is a Ruby class method."""
    item_methods: Names = ()
    """Those of `methods` that are called once for each item."""
    attempts: Patterns = ()
    """Iterables that repeat a loop's body until it succeeds."""
    registrations: tuple[Registration, ...] = ()
    listed_in: Names = ()
    """Settings that list job functions."""
    modules: Names = ()
    """`registrations` and `listed-in` count only in a project that mentions one of these."""
    option_calls: Names = ()
    """Ruby: calls in a class body whose keywords are options."""
    base_option: str | None = None
    """The option that names a class whose attributes are further options."""
    bound_task: tuple[str, str] | None = None
    """An option, and the path of the object that it passes to the job as its first argument."""
    is_in_process: bool = False
    """It retries a call in place; there is no queue and no record of failure."""

    # What is retried.
    retried: bool = False
    """Every error is retried when no option says otherwise."""
    switches: Names = ()
    """Options that turn retry on."""
    limits: Names = ()
    """Options that turn retry off when they are 0 or false."""
    counts_attempts: bool = False
    """The limit includes the first run, so 1 is off too."""
    only: Names = ()
    """Options that list the retried classes."""
    never: Names = ()
    """Options that list classes which are not retried."""
    fatal: Patterns = ()
    """Classes that are never retried."""
    fatal_keyword: str | None = None
    """A keyword that makes an exception final."""
    predicates: Names = ()
    """Options that hand the decision to a function."""
    reader: str | None = None
    """The name of a reader in `analysis/policies`, for what options alone cannot say."""

    # Options that do nothing.
    tuning: Names = ()
    """Options that need a trigger."""
    foreign: dict[str, str] = {}
    """Options that are accepted and ignored, each with the one that was meant."""
    skips_generators: bool = False

    # How a job asks for another run, or says that it failed.
    retry_calls: Patterns = ()
    retry_raised: Patterns = ()
    retry_returned: Patterns = ()
    failure_values: Patterns = ()
    enqueue_methods: Names = ()

    # How a worker interrupts a job.
    time_limit: TimeLimit | None = None
    interrupts: Names = ()
    """Signal classes that can reach any job."""

    # Remedies.
    retry_statement: str | None = None
    """Asks for a retry where `raise` does not. `{error}` is the caught exception, `{task}` the
    job's own task object, and `{Retry}` the first of `retry-raised` or `retry-returned`."""
    enable_with: str | None = None
    """The option that turns retry on, as it is written."""


class Library(Entry, kw_only=True):
    """One catalog file."""

    aliases: dict[str, Patterns] = {}
    """A path, and the other ways to reach the same thing. Applied at every step of a path."""
    generated: Patterns = ()
    """Modules that count as the library's even when they lie in the project."""
    exceptions: dict[str, str | Names] = {}
    """Each class with its bases."""
    transient: Names = ()
    """Classes for failures that pass: lost connections and timeouts."""
    suppressors: Patterns = ()
    """Context managers and block methods that drop the classes given to them."""
    transparent: Patterns = ()
    """Decorators under which a `yield` is meant to hold resources."""
    retries: Patterns = ()
    """Functions that retry the running job, whatever its framework."""
    records: Patterns = ()
    """Functions that save a failure where somebody will see it."""
    switches: Patterns = ()
    """Calls that suspend the running fiber or greenlet."""
    frameworks: tuple[Framework, ...] = ()
    signals: tuple[Signal, ...] = ()
    blocking: tuple[Blocking, ...] = ()
    locks: tuple[Lock, ...] = ()
    scopes: tuple[Scope, ...] = ()
    spawns: tuple[Spawn, ...] = ()
