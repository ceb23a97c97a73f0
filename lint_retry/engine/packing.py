"""Turning the engine's data into inert bytes, for the cache and for workers."""

import json
from hashlib import blake2b
from typing import IO, TypeVar

import msgspec

T = TypeVar("T")

GREETING = b"lint-retry worker\n"
_LENGTH_BYTES = 8


def pack(value: object) -> bytes:
    try:
        return b"m" + msgspec.msgpack.encode(value)
    except (UnicodeEncodeError, OverflowError):
        # MessagePack holds neither a file name that is not UTF-8 nor an integer past 64 bits.
        return b"j" + json.dumps(msgspec.to_builtins(value)).encode()


def unpack(data: bytes | memoryview, kind: type[T]) -> T:
    if data[:1] == b"m":
        return msgspec.msgpack.decode(memoryview(data)[1:], type=kind)
    return msgspec.convert(json.loads(bytes(data[1:])), kind)


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def send(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(len(data).to_bytes(_LENGTH_BYTES) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    return _read(pipe, int.from_bytes(_read(pipe, _LENGTH_BYTES)))


def _read(pipe: IO[bytes], size: int) -> bytes:
    data = pipe.read(size)
    if len(data) < size:
        raise EOFError
    return data
