"""From a Python module's name to its file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join

from lint_retry.analysis.index.loader import Options


class ModuleIndex:
    """Which modules the project has, and the folders from which imports can start."""

    def __init__(self, paths: Iterable[str], options: Options) -> None:
        self._options = options
        self.files = {
            dirname(path) if basename(path) == "__init__.py" else path.removesuffix(".py"): path
            for path in paths
            if path.endswith(".py")
        }
        one_each = {path.rpartition("/")[0]: path for path in self.files.values()}
        self._folders = {each for path in one_each.values() for each in folders_above(path)}
        self._last_names = {each.rpartition("/")[2] for each in (*self.files, *self._folders)}
        self._stems: dict[tuple[str, str], list[str]] = {}
        self._roots_of: dict[str, list[str]] = defaultdict(list)
        for folder in sorted(self._folders, key=lambda each: (each.startswith(".."), each)):
            if self._is_package(folder) and not self._is_package(dirname(folder)):
                self._roots_of[basename(folder)].append(dirname(folder))

    def _is_package(self, folder: str) -> bool:
        return self.files.get(folder, "").endswith("__init__.py")

    def exists(self, stem: str) -> bool:
        return stem in self.files or stem in self._folders

    def find(self, module: str, importer: str) -> str | None:
        """The stem of an absolute import. The importer's own surroundings come first."""
        package = self._options.root_package
        if package and f"{module}.".startswith(f"{package}."):
            return module[len(package) + 1 :].replace(".", "/")
        key = (module, importer.rpartition("/")[0])
        if key not in self._stems:
            self._stems[key] = self._candidates(module, importer)
        stems = [stem for stem in self._stems[key] if self.files.get(stem) != importer]
        return next((stem for stem in stems if stem in self.files), stems[0] if stems else None)

    def _candidates(self, module: str, importer: str) -> list[str]:
        path = module.replace(".", "/")
        if path.rpartition("/")[2] not in self._last_names:
            return []  # As for most libraries.
        above = list(folders_above(importer))
        roots = [
            *self._options.source_roots,
            *(each for each in above if not self._is_package(each)),
            *(join(each, "src") for each in above),
            *self._roots_of.get(module.partition(".")[0], ()),
            *above,
            # Airflow puts the folder beside its DAGs on the path.
            *(join(dirname(each), "plugins") for each in above if basename(each) == "dags"),
            *(root for each in self._options.linked_roots for root in (each, join(each, "src"))),
        ]
        return list(filter(self.exists, (join(root, path) for root in roots)))

    def dotted_names(self, path: str) -> Iterator[str]:
        """Every name by which a file might be imported."""
        stem = path.removesuffix(".py").removesuffix("__init__").strip("/")
        parts = [
            each for each in (*self._options.root_package.split("."), *stem.split("/")) if each
        ]
        return (".".join(parts[index:]) for index in range(len(parts)))


def folders_above(path: str) -> Iterator[str]:
    while path:
        path = dirname(path)
        yield path
