"""Turning the engine's data into inert bytes, for the cache and for workers."""

import json
from array import array
from collections.abc import Iterable
from hashlib import blake2b
from typing import IO, TypeVar
from zlib import crc32

import msgspec

T = TypeVar("T")

GREETING = b"lint-retry worker\n"
_LENGTH_BYTES = 8
_AS_JSON = b"\xc1"  # The one byte that starts nothing in MessagePack.


def pack(value: object) -> bytes:
    try:
        return msgspec.msgpack.encode(value)
    except (UnicodeEncodeError, OverflowError):
        # MessagePack holds neither a file name that is not UTF-8 nor an integer past 64 bits.
        return _AS_JSON + json.dumps(msgspec.to_builtins(value)).encode()


def unpack(data: bytes | memoryview, kind: type[T]) -> T:
    if data[:1] == _AS_JSON:
        return msgspec.convert(json.loads(bytes(data[1:])), kind)
    return msgspec.msgpack.decode(data, type=kind)


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def hashed(terms: Iterable[str]) -> bytes:
    """Four bytes for each. Two terms may share theirs, which can only cost a needless check."""
    encoded = "\0".join(terms).encode(errors="surrogatepass").split(b"\0")
    return array("I", map(crc32, encoded)).tobytes()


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
