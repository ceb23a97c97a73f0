import re
from pathlib import Path

from specimens import PROGRAMS, Specimen, marks

MARKED = [program for program in PROGRAMS.glob("*.*") if marks(program)]


def test_every_rule_about_run_time_has_a_program(tmp_path):
    listing = Specimen(MARKED[0], tmp_path / "project").lint("--list-rules")
    rules = set(re.findall(r"LRT[1-9]\d\d", listing))
    assert {code for program in MARKED for _, code in marks(program)} == rules


def test_every_program_has_a_proof():
    proofs = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*_proofs.py"))
    assert [program.name for program in MARKED if f'"{program.name}"' not in proofs] == []
