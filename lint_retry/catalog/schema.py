"""The format of a catalog file, which users also write in their configuration.

Libraries are named by paths: `psycopg2.connect().cursor().execute` in Python and
`Rdkafka::Config.new().consumer().poll` in Ruby. `()` stands for the result of a call, whatever its
arguments. In a pattern, `*` matches within one name, `**` matches anything, and `{a,b}` gives
alternatives.
"""

from math import inf
from typing import Annotated, Literal

from msgspec import Meta, Struct

Patterns = tuple[str, ...]
Names = tuple[str, ...]
Unit = Annotated[float, Meta(gt=0)]

Delivery = Literal["cancellation", "signal", "hub", "thread"]
"""How a timeout arrives: at an await, in a signal handler, from the gevent hub or the fiber
scheduler, or as an exception that another thread injects."""


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class Parameter(Entry, frozen=True, kw_only=True):
    """Where an argument goes. Positions count from 1, without the receiver."""

    keyword: str | None = None
    """`a.b` is the key or keyword `b` inside the argument `a`."""
    position: Annotated[int, Meta(ge=0)] | None = None
    """The argument's place, when it is passed without its keyword."""


class Bound(Parameter, frozen=True, kw_only=True):
    """An argument that limits a wait."""

    on: str | None = None
    """The earlier call that takes it, such as the client's constructor. By default, the wait."""
    unless: Patterns = ()
    """The entry's calls that do not take it."""
    unit: Unit = 1
    """Seconds per unit: 0.001 for milliseconds."""
    forever: tuple[float | Literal["none"], ...] = ("none",)
    """The values that mean no limit."""
    written: str = "{}"
    """How a suggested edit writes an amount, which takes the place of `{}`."""
    no_wait: bool | None = None
    """For a flag such as `block`: the truth value with which the call returns at once."""


class Cutoff(Entry, frozen=True, kw_only=True):
    """A client's default limit, which ends even a wait that was asked to be longer."""

    after: float
    """Seconds. A shorter wait is left alone."""
    retried_by: Patterns = ()
    """The calls that make a client which then tries again."""
    retried_for: float = 0
    """Seconds until such a client gives up."""
    library: str
    """The library's name in a lock file."""
    since: tuple[int, ...]
    """The first version that has it."""


class Blocking(Entry, frozen=True, kw_only=True):
    """A call that waits."""

    calls: Patterns
    """Paths of the call. In Python, one that ends in `.__iter__` is a `for` over that object."""
    name: str = "call"
    """A noun for messages: "this Kafka poll"."""
    waits_on: Literal["peer", "process", "state", "clock", "cpu"] = "peer"
    """A `peer` on the network, or a child `process`, is waited for every time. A wait on `state`,
    as on a queue, a future or a raw socket, may be over before it starts."""
    raises: Names = ()
    """The classes that it raises when it fails, itself or as a subclass. Each is listed under
    `exceptions`."""
    unless: Patterns = ()
    """Paths that match `calls` and do not wait."""
    unless_given: Patterns = ()
    """It does not wait if it, or a call that made its receiver, is passed one of these."""
    unless_caught: Names = ()
    """Nor if a handler around it names one of these, which it raises in place of waiting."""
    only_if: dict[str, bool] = {}
    """It waits only when these keywords are passed with these values."""
    only_with: Names = ()
    """The entry holds only in a project that imports one of these, or has it in its Gemfile."""
    backends: dict[str, Patterns] = {}
    """Settings that choose what does the work, each with the values for which the entry holds. The
    first that the project gives decides. Any other value, or none, is a doubt."""
    bounds: tuple[Bound, ...] = ()
    """The first that is passed decides."""
    default: float | None = None
    """Seconds after which it gives up when no bound is passed, or that `cpu` work takes."""
    cutoff: Cutoff | None = None
    settings: Names = ()
    """Words that set a bound on the receiver (`settimeout`), where it is made or used."""
    global_settings: Names = ()
    """Words that set a bound for the whole process (`setdefaulttimeout`)."""
    hooks: Names = ()
    """Methods (`mount`) and attributes (`.send`) that give the receiver code which may bound it."""
    ready_checks: Names = ()
    """Methods whose use on the same receiver shows that the call is made only when it is ready."""
    needs_bound: bool = False
    """Nothing but its caller can limit it, so a job with no time limit must (LRT205)."""
    is_query: bool = False
    """A statement for an SQL server. Most are short, so under a job's limit LRT204 has a doubt."""
    is_sleep: bool = False
    """It always takes the whole of its bound."""
    is_brief: bool = False
    """It usually returns at once, as taking a lock does, so it is no reason to leave a loop."""
    loop_doubt: str = ""
    """Why a loop may well bear it, as a clause. LRT203 then needs `--strict`."""
    sure_given: Patterns = ()
    """That doubt is dropped if it, or a call that made its receiver, is passed one of these."""
    is_awaited: bool = False
    """It suspends a coroutine or greenlet, and leaves the thread free."""
    runs_handlers: bool = True
    """A signal handler can run during it. In Ruby: another thread's `raise` ends it."""
    wakes: bool = False
    """Python only: it wakes often enough to see an exception injected into its thread."""
    yields: bool = False
    """It lets other greenlets (after gevent's patch) or fibers (under a scheduler) run."""
    native_urls: Names = ()
    """Starts of a URL that picks a driver which neither yields nor runs handlers."""
    cooperates_after: Names = ()
    """Words that make it yield and run handlers, wherever in the project (`patch_psycopg`)."""
    ended_by: Names = ()
    """Methods that end the wait when a signal handler calls them."""
    bound_with: str = ""
    """How to bound it, as an imperative: "pass `timeout=`"."""
    async_form: str = ""
    """What to use on an event loop, as a noun: "`grpc.aio`"."""


class Lock(Entry, frozen=True, kw_only=True):
    """A lock, and the methods that take and release it."""

    objects: Patterns
    """Paths of the lock itself: `threading.Lock()`. `?` is whatever else is taken and released by
    these methods within one function."""
    name: str = "lock"
    """A noun for messages."""
    blocks: Literal["thread", "task", "greenlet", "fiber"] = "thread"
    """What stops while waiting for it."""
    is_reentrant: bool = False
    """Its holder may take it again."""
    is_counting: bool = False
    """A semaphore: its first argument says how many may hold it."""
    is_owned: bool = False
    """Only the thread or task that took it can release it."""
    is_external: bool = False
    """It lives outside the process, and its first argument names it."""
    is_shared_with_children: bool = False
    """A forked child sees the parent's release."""
    is_patched_by_gevent: bool = False
    """After gevent's patch, waiting for it stops only a greenlet."""
    expiry: tuple[Parameter, ...] = ()
    """The arguments of its maker that let it expire. With none of them, it outlives its holder."""
    keyed_with: Names = ()
    """`objects` is a client, with a lock for each key that it is passed first. A call takes one
    only if the method, or a keyword that is true, is among these words."""
    acquire: Names = ("acquire",)
    """Methods that wait for it and take it."""
    tries: Names = ()
    """Methods that take it only if it is free, and return whether they did."""
    release: Names = ("release",)
    """Methods that give it back."""
    ownership_checks: Names = ()
    """Methods that say whether the caller itself holds it."""
    hold: Names = ()
    """Ruby: methods that hold it for the length of their block."""
    until_success: dict[str, str] = {}
    """Ruby: a call in an Active Job's class, and the first argument with which the job holds it
    from its enqueue until a run ends with no error."""


class OldError(Entry, frozen=True, kw_only=True):
    """An exception that a library raises in its versions before some change."""

    raises: str
    """The exception's class."""
    library: str
    """The library's name in a lock file."""
    before: tuple[int, ...]
    """The first version that does not raise it."""


class Scope(Entry, frozen=True, kw_only=True):
    """A call that changes how the code inside it, or after it, is interrupted or committed."""

    calls: Patterns
    """Paths of the call: a context manager, a decorator, or a method that takes a block."""
    kind: Literal["mask", "timeout", "shield", "reactor", "patch", "transaction", "commit-hook"]
    """A `reactor` runs tasks on one thread. A `patch` makes blocking calls yield, as gevent's."""
    name: str = ""
    """A noun for messages. For a transaction, the name of its entry in `databases`."""
    reader: Literal["sigmask", "handler", "handle-interrupt"] | None = None
    """For masks whose arguments say what they defer. Without one, SIGTERM and SIGINT."""
    limit: Bound | None = None
    """The argument that gives a timeout's length."""
    delivery: Delivery = "cancellation"
    """How a timeout arrives: at an await, in a signal handler, from a hub, or from a thread."""
    raises: str | None = None
    """The exception that a timeout raises inside the scope."""
    under_scheduler: OldError | None = None
    """Ruby: what takes its place under a fiber scheduler."""
    raises_argument: Parameter | None = None
    """The argument that names another class for it to raise."""
    shield_keyword: str | None = None
    """The scope is a shield when this keyword is true."""
    guards: Parameter | None = None
    """The scope covers this argument, as `wait_for` does."""
    is_switch: bool = False
    """It lasts from the call until the same call with no limit, as `signal.alarm` does."""


class Spawn(Entry, frozen=True, kw_only=True):
    """A call that runs code somewhere else."""

    calls: Patterns
    """Paths of the call."""
    kind: Literal["thread", "task", "fiber", "generator", "greenlet", "fork", "job"]
    """What runs the code."""
    target: Parameter | None = None
    """The function or coroutine to run. In Ruby, the block."""
    start: Names = ()
    """Methods of the result that start it. Without any, the call does."""
    wait: Names = ()
    """Methods of the result that wait for it. `await` stands for awaiting it."""
    stop: Names = ()
    """Methods of the result that end it, even while it waits for a lock."""
    waited_by: Patterns = ()
    """Functions that wait for a collection of results."""
    unless_given: Names = ()
    """It shares no memory if its maker was given one of these strings."""
    unless_words: Names = ()
    """Nor, perhaps, if the project has one of these words."""
    abandon_keywords: Names = ()
    """Awaiting it ignores cancellation, unless one of these is true."""


class EntryPoint(Entry, frozen=True, kw_only=True):
    """Where a library starts to run the project's code. `?.name` is a method of any receiver."""

    name: str = "an entry point"
    """A noun for messages: "a FastAPI route"."""
    kind: Literal["shared", "start-up", "alone"] = "shared"
    """Its loop is `shared` with other work, serves nothing yet, or is made for it `alone`."""
    runs_plain: bool = False
    """A function that is no coroutine runs on the loop too, and not in a thread."""
    only_with: Names = ()
    """The entry holds only in a project that imports one of these, or has it in its Gemfile."""
    decorators: Patterns = ()
    """With or without arguments."""
    calls: Patterns = ()
    """Calls that are given the function, its coroutine or a list of them. In Ruby, the block."""
    keywords: Names = ()
    """The only arguments of those calls that count."""
    classes: Patterns = ()
    """Base classes and mixins."""
    methods: Patterns = ()
    """The methods of those classes that the library calls."""
    named_by: Patterns = ()
    """Ruby: calls in the class body that name more of them. Otherwise only public ones count."""
    parameters: Names = ()
    """Without `classes`: the parameters by which a function, or one of `methods`, is known."""


class Signal(Entry, frozen=True, kw_only=True):
    """An exception that steers a worker, and is no failure of the code that it passes through."""

    classes: Patterns
    """Paths of the exception's classes."""
    kind: Literal["request", "time-limit", "shutdown", "cancel"]
    """A `request` comes from the job itself, as for a retry or a skip. The others from outside."""
    consequence: str
    """What follows when it is dropped, to complete "..., so"."""
    raised_by: Patterns = ()
    """Library calls that raise it."""
    unless_false: str | None = None
    """A keyword of those calls that stops them from raising."""


class TimeLimit(Entry, frozen=True, kw_only=True):
    """How a worker limits the time that a job may take."""

    options: Names
    """Options that give the limit."""
    unit: Unit = 1
    """Seconds per unit."""
    default: float = inf
    """Seconds, when no option or setting gives a limit."""
    delivery: Delivery
    """How it arrives: at an await, in a signal handler, from a hub, or from a thread."""
    raises: str | None = None
    """The exception that it raises inside the job."""
    hard_options: Names = ()
    """Options that have the worker killed, whatever it is doing."""
    hard_settings: Names = ()
    """Words that set such a limit for every job, wherever in the project."""
    is_enforced: bool = False
    """The worker is always killed soon after this limit."""
    ignored_by: Names = ()
    """The pools that keep no limit. The framework's setting `pool` names the one in use."""
    not_raised_by: Names = ()
    """The pools that keep only the hard limit."""
    default_pool: str = ""
    """The pool in use when none is named."""


class Registration(Entry, frozen=True, kw_only=True):
    """A call that makes a job of a function defined elsewhere."""

    calls: Patterns
    """Paths of the call."""
    function: Parameter | None = None
    """The function, its dotted name, or a class or instance that has one of the `methods`. Without
    it, the call builds an instance of a job's class, and its keywords are options."""
    marker: str | None = None
    """A word that the calling file must hold, when the call's own name is too common."""
    options: Names = ()
    """The keywords that are options, if others are passed on to the job."""
    option_table: str | None = None
    """A keyword whose table holds more of them."""
    defaults: dict[str, int] = {}
    """Options whose default for this call is not the framework's."""
    is_proxy: bool = False
    """Ruby: the job is its receiver's method that is called on its result: `order.delay.ship`."""
    only_with: Names = ()
    """It holds only in a project that has one of these in its Gemfile, or as a word in its code."""
    table_keys: Names = ()
    """A table that has one of these, and the keyword of `function`, stands for such a call."""


class Namespace(Entry, frozen=True, kw_only=True):
    """A prefix for an application's settings, which decides which of their names are read."""

    set_by: Names
    """The settings that give one."""
    loaded_by: Names
    """The calls that load settings. Without one, a library may load them under a prefix."""
    prefixed: Patterns
    """The settings that are read only under it."""
    plain: Patterns
    """Those that are read only without it."""
    library: str
    """The library's name in a lock file."""
    plain_since: tuple[int, ...]
    """The first version that reads `plain` under a prefix too."""


class Window(Entry, frozen=True, kw_only=True):
    """An option that retries for a length of time, whatever the limit on attempts."""

    option: str
    """The option's name."""
    library: str
    """The library's name in a lock file."""
    since: tuple[int, ...]
    """The version of the library from which it overrides that limit."""


class Resend(Entry, frozen=True, kw_only=True):
    """A method by which a task sends itself again. By position it takes the job's arguments."""

    calls: Patterns
    """Paths of the method."""
    error: str
    """The keyword for the exception, which is raised again when no attempt is left."""
    delays: Names = ()
    """The keywords that say when the job is to run."""


class Exhaustion(Entry, frozen=True, kw_only=True):
    """What is raised when no attempt is left."""

    raises: str
    """The exception's class."""
    reraise_option: str | None = None
    """An option with which the last error is raised in its place."""
    replaced_by: Names = ()
    """Options with which the project decides what happens."""


class Removed(Entry, frozen=True, kw_only=True):
    """A value of a retry option that a library no longer accepts."""

    option: str
    """The option's name."""
    value: str
    """The value that is gone."""
    renamed_to: str
    """The value that does the same now."""
    library: str
    """The library's name in a lock file."""
    since: tuple[int, ...]
    """The first version without it."""


class Schedule(Entry, frozen=True, kw_only=True):
    """How jobs are run again and again."""

    declared_by: Patterns = ()
    """The decorators and registrations that make a periodic job."""
    calls: Names = ()
    """Methods whose arguments or block name a job, or that a Ruby job's class body calls."""
    keys: Names = ()
    """Keys and keywords that give a time, beside the job's name."""
    options: Names = ()
    """A job's own options that give a time."""
    lists: Names = ()
    """Settings that list the jobs which it runs."""
    time: Parameter | None = None
    """The argument without which one of `calls` runs the job only once."""
    once: Names = ()
    """The values of that argument, or of `keys`, that mean only once: a string or a last name."""
    repeats_work: bool = True
    """False where each run has work of its own, as an Airflow run has its interval of data."""
    files: Names = ()
    """Ruby: globs for the scheduler's YAML files in `config/`."""
    scripts: Names = ()
    """Ruby: its files there that name jobs inside strings of code."""


class Framework(Entry, frozen=True, kw_only=True):
    """A job queue or retry library. `a.b` in an option's name is `b` inside the option `a`."""

    name: str
    """For messages, and for `senders` and `deferrals` to refer to."""

    # How jobs are declared.
    decorators: Patterns = ()
    """Decorators that make a job of a function."""
    positional: Names = ()
    """The options that a decorator takes by position."""
    leading_arguments: dict[str, int] = {}
    """The decorators, by their last names, that take this many other arguments before those."""
    classes: Patterns = ()
    """Base classes and mixins."""
    class_names: Patterns = ()
    """Names that make a job of a class, or of its subclasses, when nothing more is known."""
    folders: Patterns = ()
    """Ruby: where a class under a gem's base class is a job, if its file is named for it."""
    marked_by: Names = ()
    """Ruby, without `classes`: instance variables that make a job of the class that sets one."""
    methods: Names = ()
    """The methods of those classes that the worker calls. `self.x` is a Ruby class method."""
    item_methods: Names = ()
    """Those of `methods` that are called once for each item."""
    step_call: str | None = None
    """A call in those methods that names another for the worker to run."""
    own_methods: Names = ()
    """Ruby: methods that only its jobs have. A module that calls one is a mixin for jobs."""
    sent_by: Names = ()
    """Methods that send any method before them to a worker: `Mailer.receipt.deliver_later`."""
    attempts: Patterns = ()
    """Iterables that repeat a loop's body until it succeeds."""
    registrations: tuple[Registration, ...] = ()
    listed_in: Names = ()
    """Settings that list job functions."""
    modules: Names = ()
    """`registrations` and `listed-in` count only in a project that mentions one of these."""
    option_calls: Names = ()
    """Ruby: calls in a class body whose keywords are options."""
    option_methods: Names = ()
    """Ruby: methods whose result is an option."""
    base_option: str | None = None
    """The option that names a class whose attributes are further options."""
    bound_task: tuple[str, str] | None = None
    """An option, and the path of the object that it passes to the job as its first argument."""
    ambient_task: Names = ()
    """Ignored. List such names under `aliases`, for the path in `bound-task`."""
    is_middleware: bool = False
    """Its code runs around every job, so what it swallows no job can have retried."""
    is_in_process: bool = False
    """It retries a call in place; there is no queue and no record of failure."""
    shares_loop: bool = False
    """A worker runs its coroutines side by side on one event loop."""
    adapters: Names = ()
    """The names by which Active Job's `queue_adapter` chooses this queue."""
    has_adapter: bool = False
    """Its jobs run on one of those."""

    # Where else options are given.
    settings: dict[str, Names] = {}
    """For an option, the application's settings that give it to every job, each by the end of its
    path: `default_job_options.retry`. One that starts with `-` is a flag of `command`."""
    namespace: Namespace | None = None
    command: Patterns = ()
    """The words of the command that starts a worker."""
    contexts: Patterns = ()
    """Calls, such as a DAG, whose `context-option` is a table of options for the jobs in them."""
    context_option: str | None = None
    """The argument of `contexts` that holds the options."""
    context_keywords: Names = ()
    """The keywords of those calls that are options too."""
    sent_with: dict[str, Names] = {}
    """Methods of a job, each with the options that it can change for one run."""
    is_set_by_sender: bool = False
    """Only a registration gives options, so they are unknown for a job that has none."""

    # What is retried.
    retried: bool = False
    """Every error is retried when no option says otherwise."""
    switches: Names = ()
    """Options that turn retry on."""
    limits: Names = ()
    """Options that can turn retry off. The first that is given decides."""
    off_values: tuple[int, ...] = (0,)
    """The limits that mean no retry. False is 0."""
    endless_values: Names = ()
    """The limits that mean no end, in lower case: `none`, `true`, `-1`."""
    counts_delays_since: tuple[int, ...] = ()
    """The version from which the longest list of delays in `only` is the default limit."""
    default_attempts: float | None = None
    """Runs in all, for a job that is retried and has no limit of its own."""
    retry_count: str | None = None
    """The task's attribute that counts its retries, which reaches one of `limits` at the last."""
    window: Window | None = None
    needs_acknowledgement: bool = False
    """Unless one of `switches` is given, a job that returns is no more done than one that fails."""
    redelivered: bool | Literal["if-retried"] | None = None
    """Whether a job runs again after its worker is killed."""
    redelivered_by: Names = ()
    """Options that decide that."""
    only: Names = ()
    """Options that list the retried classes."""
    never: Names = ()
    """Options that list classes which are not retried."""
    fatal: Patterns = ()
    """Classes that are never retried."""
    fatal_keyword: str | None = None
    """A keyword that makes an exception final."""
    retry_keyword: str | None = None
    """A keyword with which an exception asks for a retry if true, and is final if false."""
    predicates: Names = ()
    """Options that hand the decision to a function."""
    reader: str | None = None
    """The name of a reader in `analysis/jobs/readers.py`, for what options alone cannot say."""
    reader_words: Names = ()
    """Words whose files the reader needs, wherever they are in the project."""
    settings_loaders: Names = ()
    """Methods and keywords that load settings. Defaults are unknown if their source is."""

    # Options that do nothing.
    tuning: Names = ()
    """Options that need a trigger."""
    needs_switch: Names = ()
    """Those of `tuning` that act only with one of `switches`, and not on `retry-calls`."""
    triggers: Patterns = ()
    """Other options and decorators that start a retry."""
    foreign: dict[str, str] = {}
    """Options that are accepted and ignored, each with the one that was meant."""
    removed: tuple[Removed, ...] = ()
    skips_generators: bool = False
    """It never retries a generator."""
    generator_drivers: Patterns = ()
    """Decorators that run a generator to its end, so that it is retried after all."""
    skips_coroutines: bool = False
    """It never retries a coroutine."""

    # How a job asks for another run, or says that it failed.
    retry_calls: Patterns = ()
    """Calls that ask for another run. `**.name=` is an assignment to an attribute."""
    retry_raised: Patterns = ()
    """Classes that ask for another run when they are raised."""
    retry_returned: Patterns = ()
    """Classes that ask for another run when they are returned."""
    false_requests: Patterns = ()
    """Classes that ask for nothing when raised by hand, and not by one of `retry-calls`."""
    resend: Resend | None = None
    exhaustion: Exhaustion | None = None
    failure_values: Patterns = ()
    """Results that make the job count as failed."""
    pollers: Patterns = ()
    """The decorators, registrations and methods of jobs that run until their result is true."""
    deciders: Patterns = ()
    """The decorators and registrations of jobs whose result chooses what runs next."""
    enqueue_methods: Names = ()
    """Methods that hand a job to its queue."""
    passes_records: bool = False
    """A record that is given to one of those reaches the job as that record."""
    runs_in_place: Names = ()
    """The methods that run a job with no worker, joined by dots. The empty name calls it."""

    # How a worker interrupts a job.
    time_limit: TimeLimit | None = None
    interrupts: Names = ()
    """Signal classes that can reach any job."""
    thread_interrupts: Names = ()
    """Signal classes that reach a synchronous job, if it calls the function named `heartbeat`."""
    heartbeat: str | None = None
    """The function by which a job listens for `thread-interrupts`."""

    # Remedies.
    retry_statement: str | None = None
    """Asks for a retry where `raise` does not. `{error}` is the caught exception, `{task}` the
    job's own task object, and `{Retry}` the first of `retry-raised` or `retry-returned`."""
    enable_with: str | None = None
    """The option that turns retry on, as it is written."""
    enable_help: str | None = None
    """How to turn retry on, where the option alone is not enough."""


class Sender(Entry, frozen=True, kw_only=True):
    """The calls that put a framework's job on its queue at once."""

    frameworks: Names
    """The names of the frameworks."""
    methods: Names
    """Methods of the job, or its framework's `registrations`. The empty name calls the job."""
    only_with: Names = ()
    """The entry holds only in a project that imports one of these."""
    delays: tuple[Bound, ...] = ()
    """Arguments that make the job wait. `on` is the name of the method that takes each."""
    through: Names = ()
    """The methods, or Ruby's callbacks, of a job's base class that every send passes through."""
    groups: Patterns = ()
    """Calls that join jobs, to be sent as one."""
    loads_records: bool = False
    """A record among the arguments is sent as its key, and loaded again by the worker."""
    is_mail: bool = False
    """It sends mail, which needs an update only if it names a field that is set."""


class Deferral(Entry, frozen=True, kw_only=True):
    """Conditions under which a job that is sent in a transaction cannot run before the commit."""

    frameworks: Names
    """The job's own, or that of its queue adapter."""
    calls: Patterns = ()
    """The job's decorator, or a call that made the queue or sent the job."""
    unless_methods: Names = ()
    """Methods that send at once all the same."""
    library: str | None = None
    """The library's name in a lock file."""
    since: tuple[int, ...] = ()
    """The first version of `library` for which it holds."""
    before: tuple[int, ...] | None = None
    """The first version of `library` for which it no longer holds."""
    option: str | None = None
    """An option of the job's class, which comes before the `settings`."""
    settings: Names = ()
    """The first that is given decides."""
    values: Patterns = ()
    """Those that defer, in lower case. A call with no arguments is `true`."""
    by_default: bool = False
    """It defers when neither the option nor a setting is given."""


class Hook(Entry, frozen=True, kw_only=True):
    """Code that a library runs inside a transaction of its own."""

    name: str
    """A noun for messages: "a model callback"."""
    classes: Patterns = ()
    """Base classes. With `declared-by`, by default those of the models."""
    methods: Patterns = ()
    """The methods of those classes that are hooks."""
    declared_by: Names = ()
    """Ruby: calls in a model's body that take the hook as a block, a lambda or a method's name."""
    keywords: Names = ()
    """The only arguments of those calls that count."""
    unless_true: str | None = None
    """A keyword of the declaration that puts the hook off until the commit."""
    within: Names = ()
    """A call whose block must enclose the declaration."""
    decorators: Patterns = ()
    """Decorators that make a hook of a function."""
    signals: Patterns = ()
    """The hook is connected to one of these, by `decorators` or by the signal's `connect`."""
    listed_in: Names = ()
    """The hook is a function that is named in a file with one of these words."""
    setting: str | None = None
    """It has a transaction only if this is true."""
    unless_decorated: Patterns = ()
    """Decorators that take its transaction away."""
    saved_by: Patterns = ()
    """It has only the transaction of whoever saves its `sender`. These calls, of that model or
    given it, save it in one."""
    change: Literal["creates", "updates"] | None = None
    """What the transaction does to the hook's record."""
    creates_if: str | None = None
    """A parameter that is true when the record is new."""
    fields: Names = ()
    """The names by which that change can be read. By default, any field's."""
    record: Parameter | None = None
    """The parameter that is the record. In Ruby, `self` is too."""
    remedy: str | None = None
    """What to do about an enqueue in it, as an imperative, if not the database's `remedy`."""


class Write(Entry, frozen=True, kw_only=True):
    """A call that writes a record, which is also its result."""

    calls: Patterns
    """Paths of the call."""
    change: Literal["creates", "updates"] = "updates"
    """What it does to the record."""
    record: Parameter | Literal["receiver"] | None = None
    """The argument or receiver that is written, if it is not only the result."""
    unless_false: str | None = None
    """A keyword that stops it from writing."""
    fields: Parameter | Literal["keywords"] | None = None
    """The argument that names the fields which it sets, or that its keywords do."""
    stores_all: bool = False
    """Without arguments it stores every field as it was loaded, changed or not."""


class States(Entry, frozen=True, kw_only=True):
    """Ruby: a declaration that gives a model methods such as `pack!`, which write its state."""

    declared_by: str
    """A call in the model's body. Its first argument, or its first keyword, is the column."""
    events: str | None = None
    """The call in its block that names such a method. Without one, the column's values do."""
    column: str | None = None
    """The keyword that names the column instead."""
    default_column: str | None = None
    """The column, if none is named."""


class Database(Entry, frozen=True, kw_only=True):
    """An object-relational mapper. A call also matches by its spelling: `?.Order.objects.get`."""

    name: str
    """For a transaction's entry in `scopes` to refer to."""
    only_with: Names = ()
    """The entry holds only in a project that imports one of these."""
    models: Patterns = ()
    """Base classes. In a path, the first stands for any model of the project."""
    builds: Patterns = ()
    """Calls, besides a model's constructor, that make a record which is not saved yet."""
    queries: Names = ()
    """Attributes and methods that lead from a model, or a set of its records, to such a set."""
    negations: Names = ()
    """Those of `queries` that leave out the records which their arguments describe."""
    row_locks: Names = ()
    """Those of `queries` that lock the rows, and so wait for a transaction that has updated one."""
    finds: Names = ()
    """Methods that give one record of such a set, and functions that are passed the set first."""
    links: Names = ()
    """Calls in a model's body that give it an attribute which is a record of another."""
    set_links: Names = ()
    """Ruby: the same, for a method that gives a set of them."""
    managers: Names = ()
    """Python: class methods that lend a model's manager the methods of the class that they are
    given. Given none, they make a manager with those of their own class."""
    writes: tuple[Write, ...] = ()
    states: tuple[States, ...] = ()
    change_tests: Names = ()
    """Ruby: methods that ask whether a field has changed. `*` stands for the field, or for
    `attribute` if that is the argument."""
    missing: Patterns = ()
    """The errors for a row that is not found."""
    reads: Patterns = ()
    """Calls that read rows."""
    keys: Names = ()
    """The attributes by which a record is found again."""
    same: Names = ()
    """Attributes and functions that give the record or key that they are given."""
    commits: Names = ()
    """Methods that end a transaction which began by itself. In such a one, assigning to a record's
    attribute writes it."""
    open_tests: Names = ()
    """Attributes and methods that say whether a transaction is open."""
    hooks: tuple[Hook, ...] = ()
    remedy: str = "send it after the commit"
    """As an imperative."""


class Library(Entry, frozen=True, kw_only=True):
    """One catalog file."""

    aliases: dict[str, Patterns] = {}
    """A path, and the other ways to reach the same thing. Applied at every step of a path."""
    generated: Patterns = ()
    """Modules that count as the library's even when they lie in the project."""
    exceptions: dict[str, str | Names] = {}
    """Each class with its bases."""
    transient: Names = ()
    """Classes for failures that pass: lost connections and timeouts."""
    lookalikes: dict[str, str] = {}
    """Each class with the builtin that means the same, and does not catch it."""
    suppressors: Patterns = ()
    """Context managers and block methods that drop the classes given to them."""
    transparent: Patterns = ()
    """Decorators under which a `yield` is meant to hold resources."""
    retries: Patterns = ()
    """Functions that retry the running job, whatever its framework."""
    records: Patterns = ()
    """Functions that save a failure where somebody will see it."""
    false_records: Patterns = ()
    """Calls that seem to save a failure, but that the job's success then overwrites."""
    finders: Patterns = ()
    """Inherited class methods that return an instance of the class that they are called on."""
    stores: Patterns = ()
    """Ruby: the ways to reach the application's settings, which keep whatever is set on them."""
    pools: Patterns = ()
    """Ruby: calls that lend, or hand to their block, what the block of their receiver makes."""
    lazy: Patterns = ()
    """Blocking calls that wait only as their result is iterated or entered."""
    file_operations: Patterns = ()
    """Python: calls that open, read or write files, which `--strict` reports in a coroutine."""
    coroutines: Patterns = ()
    """Python: calls that do nothing until their result is awaited."""
    awaiters: Patterns = ()
    """Python: calls whose result, or each item of it, is awaited in place of their arguments."""
    runners: Patterns = ()
    """Python: calls by which synchronous code runs the coroutine that is their first argument."""
    adapters: Patterns = ()
    """Python: calls whose result behaves as the function that is their first argument."""
    keep_coroutines: Patterns = ()
    """Python: decorators after which a coroutine function, or a class's, still is one."""
    aborts: Patterns = ()
    """Calls that end or signal the process, so that a handler which makes one is no swallow."""
    reraisers: Patterns = ()
    """The last names of calls that raise the handled error again, if their code is not at hand."""
    loop_checks: Patterns = ()
    """Python: calls by which a function learns whether it is on an event loop."""
    memoizers: Patterns = ()
    """Python: decorators that keep a function's result, in the cache that they are given if any."""
    lasting_caches: Patterns = ()
    """Python: caches that never expire, so that what fills them is called once."""
    pipes: Patterns = ()
    """Python: objects that stand for the whole of a pipeline which `|` makes of them."""
    infallible: Patterns = ()
    """Calls that raise nothing in a correct program, so that they cannot skip a release. For an
    `async with`, that its start neither waits nor fails."""
    switches: Patterns = ()
    """Calls that suspend the running fiber or greenlet."""
    passive: Names = ()
    """Top-level names under which no base class, mixin or decorator sends or schedules a job."""
    programs: Patterns = ()
    """Files that something outside the project may run on a schedule. Paths start with `/`."""
    frameworks: tuple[Framework, ...] = ()
    schedules: tuple[Schedule, ...] = ()
    signals: tuple[Signal, ...] = ()
    blocking: tuple[Blocking, ...] = ()
    locks: tuple[Lock, ...] = ()
    scopes: tuple[Scope, ...] = ()
    spawns: tuple[Spawn, ...] = ()
    entry_points: tuple[EntryPoint, ...] = ()
    senders: tuple[Sender, ...] = ()
    deferrals: tuple[Deferral, ...] = ()
    databases: tuple[Database, ...] = ()
