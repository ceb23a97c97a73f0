"""Follows a catalog path through the installed libraries."""

import importlib
import inspect
import pkgutil
import re
import typing
from dataclasses import dataclass
from fnmatch import filter as matching

from lint_retry.catalog.index import Catalog
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Library

CATALOG = Catalog("python", Library())

# Calls that take no arguments and reach nothing outside the process, and so are really made.
HARMLESS = (
    "{threading,multiprocessing,asyncio}.{Lock,RLock,Condition,Event,Queue,JoinableQueue}()",
    "{select.poll,ssl.create_default_context,greenlet.getcurrent}()",
    "{openai.OpenAI,anthropic.Anthropic,groq.Groq,flask_sqlalchemy.SQLAlchemy}()",
)

# What a path stands for, where neither an alias nor an annotation says.
STANDS_FOR = {
    "aiohttp.ClientSession().get()": "aiohttp.ClientResponse",
    "aiohttp.ClientSession().post()": "aiohttp.ClientResponse",
    "aiohttp.ClientSession().request()": "aiohttp.ClientResponse",
    "airflow.sdk.dag()": "airflow.sdk.definitions.dag.DAG",
    "anyio.connect_tcp()": "anyio.abc.SocketStream",
    "anyio.create_memory_object_stream()[]": "anyio.streams.memory.MemoryObjectReceiveStream",
    "asyncio.run_coroutine_threadsafe()": "concurrent.futures.Future",
    "concurrent.futures.ProcessPoolExecutor().submit()": "concurrent.futures.Future",
    "concurrent.futures.ThreadPoolExecutor().submit()": "concurrent.futures.Future",
    "discord.Interaction().followup": "discord.Webhook",
    "discord.Interaction().response": "discord.InteractionResponse",
    "docker.DockerClient().containers": "docker.models.containers.ContainerCollection",
    "docker.DockerClient().images": "docker.models.images.ImageCollection",
    "docker.DockerClient().networks": "docker.models.networks.NetworkCollection",
    "docker.DockerClient().volumes": "docker.models.volumes.VolumeCollection",
    "elasticsearch.Elasticsearch().indices": "elasticsearch.client.IndicesClient",
    "git.Repo().remotes": "git.util.IterableList",
    "git.Repo().remotes.origin": "git.Remote",
    "git.Repo().remotes.upstream": "git.Remote",
    "github.Repository.Repository().get_issue()": "github.Issue.Issue",
    "github.Repository.Repository().get_pull()": "github.PullRequest.PullRequest",
    "google.cloud.bigquery.Client().load_table_from_dataframe()": "google.cloud.bigquery.LoadJob",
    "google.genai.Client().chats": "google.genai.chats.Chats",
    "google.genai.Client().files": "google.genai.files.Files",
    "google.genai.Client().models": "google.genai.models.Models",
    "google.cloud.pubsub_v1.PublisherClient().publish()": "concurrent.futures.Future",
    "google.cloud.pubsub_v1.SubscriberClient().subscribe()": "concurrent.futures.Future",
    "greenlet.getcurrent().parent": "greenlet.greenlet",
    "grpc.channel_ready_future()": "grpc.Future",
    "hatchet_sdk.Hatchet().workflow()": "hatchet_sdk.runnables.workflow.Workflow",
    "kafka.KafkaProducer().send()": "kafka.producer.future.FutureRecordMetadata",
    "multiprocessing.Pipe()": "builtins.tuple",
    "multiprocessing.Pipe()[]": "multiprocessing.connection.Connection",
    "pwdlib.PasswordHash.recommended()": "pwdlib.PasswordHash",
    "redis.Redis().lock()": "redis.lock.Lock",
    "trio.open_memory_channel()[]": "trio.MemoryReceiveChannel",
    "trio.open_nursery()": "trio.Nursery",
    "twilio.rest.Client().calls": "twilio.rest.api.v2010.account.call.CallList",
    "twilio.rest.Client().messages": "twilio.rest.api.v2010.account.message.MessageList",
}

_STEP = re.compile(r"\(\)|\[\]|\.[\w*]+")


@dataclass(frozen=True)
class Instance:
    of: type


def package_of(path):
    return re.match(r"[\w*?]+", path)[0]


def follow(path):
    """The object at the end of a path, or before a wildcard that stands for any name."""
    walked = package_of(path)
    value = importlib.import_module(walked)
    for step in _STEP.findall(path.replace("()**", ".**")):
        if step == ".*" or "**" in step:
            return None
        if value is None:
            raise LookupError(f"what {walked} gives is not known: add it to STANDS_FOR")
        if "*" in step:
            names = matching(dir(_namespace(value)), step[1:])
            if not names:
                raise LookupError(f"no name matches {walked}{step}")
            step = "." + names[0]
        walked += step
        value = _take(value, step, walked)
    return value


def parameters(path):
    """The parameters of a callable as its caller counts them, if it has a signature."""
    try:
        signature = inspect.signature(follow(path))
    except (TypeError, ValueError):
        return None
    return [each for each in signature.parameters.values() if each.name != "self"]


def _take(value, step, walked):
    if walked in STANDS_FOR:
        return Instance(follow(STANDS_FOR[walked]))
    if matches(walked, HARMLESS):
        return value()
    if step.startswith("."):
        return _attribute(_namespace(value), step[1:], walked)
    if step == "()" and inspect.isclass(value):
        return Instance(value)
    canonical = CATALOG.canonical(walked)
    return follow(canonical) if canonical != walked else _annotated_result(value)


def _namespace(value):
    return value.of if isinstance(value, Instance) else value


def _attribute(owner, name, walked):
    if hasattr(owner, name):
        return getattr(owner, name)
    # A submodule that is not loaded yet, or a name in one that a function hides (`arq.cron.cron`).
    return pkgutil.resolve_name(walked)


def _annotated_result(function):
    try:
        result = typing.get_type_hints(function).get("return")
    except (NameError, TypeError):
        return None
    result = typing.get_origin(result) or result
    return Instance(result) if inspect.isclass(result) else None
