"""Score lint-retry on real projects. corpus/README.md describes the tables and the method.

  labels      the findings beside labels.tsv, by tier and rule
  replay      the maintainers' fixes of replay.tsv that are caught, by kind
  unlabelled  the default findings in projects.tsv that have no label yet

Exit status: 0 the targets are met, 1 they are not, 2 could not run.
"""

import argparse
import os
import shlex
import shutil
import sys
import sysconfig
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pinned import CORPUS, STORE, Row, ToolError, table, unpacked
from score_runs import TIERS, Finding, findings

LABELS = ("real", "meant", "false")
DEFAULT_TIERS = TIERS[:2]
MIN_REAL_ERRORS = 0.9
MIN_REAL = 0.8
MAX_FALSE = 0.1
MIN_RECALL = 0.5
MIN_CAUGHT = 0.4


@dataclass(frozen=True)
class Trial:
    command: tuple[str, ...]
    clones: Path
    corpus: Path
    prefix: str
    sources: list[str]

    @property
    def views(self) -> dict[str, Sequence[str]]:
        """The tiers that a user sees, by the way in which the tool is run."""
        wider = {"with --strict": TIERS} if "--strict" in self.command else {}
        return {"default": DEFAULT_TIERS, **wider}

    def rows(self, name: str, source: str = "source") -> list[Row]:
        """The rows of a table that are about the chosen sources and rules."""
        return [
            row
            for row in table(self.corpus / f"{name}.tsv")
            if any(part.lower() in row[source].lower() for part in self.sources)
            and all(a == b for a, b in zip(row.get("family", ""), self.prefix, strict=False))
        ]

    def findings(self, source: str, path: str = ".", store: Path = STORE) -> list[Finding]:
        """LRT0 is about unreadable files and stale comments, which no table judges."""
        return [
            found
            for found in findings(self.command, unpacked(source, self.clones, store), path)
            if found.code.startswith(self.prefix) and not found.code.startswith("LRT0")
        ]


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / max(whole, 1):.0%})"


def is_about(label: Row, found: Finding) -> bool:
    is_in_family = found.code.startswith(label["family"])
    return is_in_family and found.touches(label["path"], [int(label["line"])])


def without_label(trial: Trial, source: str, labels: list[Row]) -> list[Finding]:
    labels = [label for label in labels if label["source"] == source]
    return [
        found
        for found in trial.findings(source)
        if found.is_default and not any(is_about(label, found) for label in labels)
    ]


def score_labels(trial: Trial) -> bool:
    labels = trial.rows("labels")
    rules: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in labels:
        hits = [found for found in trial.findings(row["source"]) if is_about(row, found)]
        best = min(hits, key=lambda found: (TIERS.index(found.tier), found.code), default=None)
        where = f"{row['source']} {row['path']}:{row['line']}"
        if best:
            rules[best.tier, best.code][row["label"]] += 1
        if best and best.is_default:
            if row["label"] != "real":
                print(f"{row['label']}: {where} {best.code} {row['reason']}")
        elif row["label"] == "real":
            print(f"{'strict only' if best else 'missed'}: {where} {row['family']} {row['reason']}")
    for source in dict.fromkeys(row["source"] for row in labels):
        others = Counter((found.tier, found.code) for found in without_label(trial, source, labels))
        for (tier, code), count in sorted(others.items()):
            rules[tier, code]["unlabelled"] += count
            print(f"unlabelled: {source} {count} {tier} {code}")
    print()
    for tier, code in sorted(rules, key=lambda rule: (TIERS.index(rule[0]), rule[1])):
        columns = (*LABELS, "unlabelled") if tier in DEFAULT_TIERS else LABELS
        print(f"{tier:7} {code}", *(f"{rules[tier, code][each]:4} {each}" for each in columns))

    def count(tiers: Sequence[str], *chosen: str) -> int:
        return sum(rules[rule][label] for rule in rules if rule[0] in tiers for label in chosen)

    all_real = sum(row["label"] == "real" for row in labels)
    for title, tiers in {"errors": ["error"], **trial.views}.items():
        real, false, total = count(tiers, "real"), count(tiers, "false"), count(tiers, *LABELS)
        print(
            f"{title}: real {share(real, total)}, false {share(false, total)},"
            f" recall {share(real, all_real)}"
        )
    real, total = count(DEFAULT_TIERS, "real"), count(DEFAULT_TIERS, *LABELS)
    return (
        count(["error"], "real") >= MIN_REAL_ERRORS * count(["error"], *LABELS)
        and real >= max(MIN_REAL * total, MIN_RECALL * all_real, 1)
        and count(DEFAULT_TIERS, "false") <= MAX_FALSE * total
    )


def is_caught(trial: Trial, fix: Row, tiers: Sequence[str]) -> bool:
    """Whether the faulty lines are reported before the fix, and their file less so after it."""
    path = fix["path"]

    def reported(source: str, lines: range = range(sys.maxsize)) -> int:
        checked = "." if fix["check"] == "project" else path
        return sum(
            found.tier in tiers
            and found.code.startswith(fix["family"])
            and found.touches(path, lines)
            for found in trial.findings(source, checked, STORE / ".replay")
        )

    before, after = f"{fix['fix']}^", fix["fix"]
    faulty = range(int(fix["first"]), int(fix["last"]) + 1)
    return reported(before, faulty) > 0 and reported(after) < reported(before)


def score_replay(trial: Trial) -> bool:
    total: Counter[str] = Counter()
    caught: dict[str, Counter[str]] = {view: Counter() for view in trial.views}
    for fix in trial.rows("replay", source="fix"):
        total[fix["kind"]] += 1
        views = [view for view, tiers in trial.views.items() if is_caught(trial, fix, tiers)]
        for view in views:
            caught[view][fix["kind"]] += 1
        if "default" not in views:
            where = f"{fix['fix']} {fix['path']}:{fix['first']}"
            print(f"{'strict only' if views else 'missed'}: {where} {fix['summary']}")
    print()
    for kind, count in sorted(total.items()):
        print(f"{kind:26}", *(f"{caught[view][kind]:4}/{count:<2} {view}" for view in caught))
    for view, kinds in caught.items():
        print(f"{view}: caught {share(kinds.total(), total.total())}")
    return caught["default"].total() >= max(MIN_CAUGHT * total.total(), 1)


def list_unlabelled(trial: Trial) -> bool:
    labels = trial.rows("labels")
    for project in trial.rows("projects"):
        for found in without_label(trial, project["source"], labels):
            print(project["source"], *found[:5], sep="\t")
    return True


ACTIONS = {"labels": score_labels, "replay": score_replay, "unlabelled": list_unlabelled}


def command(text: str) -> tuple[str, ...]:
    """The program is made absolute, since it runs in each project's folder."""
    program, *options = shlex.split(text)
    if not (found := shutil.which(program)):
        raise argparse.ArgumentTypeError(f"no such program: {program}")
    return (os.path.abspath(found), *options)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=list(ACTIONS))
    parser.add_argument("prefix", nargs="?", default="LRT", help="only these rules, as in LRT2")
    parser.add_argument(
        "--clones",
        type=Path,
        default=os.environ.get("LINT_RETRY_CLONES", "clones"),
        metavar="FOLDER",
        help="holds the bare clones, as OWNER+NAME/repo (default: $LINT_RETRY_CLONES, or clones)",
    )
    parser.add_argument(
        "--corpus", type=Path, default=CORPUS, metavar="FOLDER", help="other tables"
    )
    parser.add_argument(
        "--source", nargs="+", default=[""], metavar="TEXT", help="only sources that hold any TEXT"
    )
    parser.add_argument(
        "--command",
        type=command,
        default=shlex.quote(str(Path(sysconfig.get_path("scripts"), "lint-retry"))),
        help="what to score, with any options (default: this environment's lint-retry)",
    )
    parser.add_argument(
        "--no-strict", action="store_true", help="score the default findings alone, as 0.1.0 needs"
    )
    return parser.parse_args()


def main() -> int:
    given = parse_arguments()
    scored = given.command if given.no_strict else (*given.command, "--strict")
    trial = Trial(scored, given.clones, given.corpus, given.prefix, given.source)
    try:
        return int(not ACTIONS[given.action](trial))
    except (ToolError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
