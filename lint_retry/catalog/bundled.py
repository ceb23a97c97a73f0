"""The catalog files that come with the package."""

from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

import msgspec

from lint_retry.catalog.schema import Library
from lint_retry.model.source import Language

_Stamps = list[tuple[str, int, int]]


@cache
def bundled_libraries(language: Language) -> tuple[Library, ...]:
    return read_libraries(Path(__file__).parent / language)


def read_libraries(folder: Path) -> tuple[Library, ...]:
    """Parsing TOML would outlast a short run, so the result is kept where Python keeps bytecode."""
    files = sorted(folder.glob("[!.]*.toml"))
    stamps = [(file.name, (status := file.stat()).st_size, status.st_ctime_ns) for file in files]
    kept = Path(cache_from_source(f"{folder}.py")).with_suffix(".msgpack")
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        kept_for, libraries = msgspec.msgpack.decode(
            kept.read_bytes(), type=tuple[_Stamps, tuple[Library, ...]]
        )
        if kept_for == stamps:
            return libraries

    import tomllib

    tables = [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(msgspec.msgpack.encode((stamps, tables)))
    return msgspec.convert(tables, tuple[Library, ...])
