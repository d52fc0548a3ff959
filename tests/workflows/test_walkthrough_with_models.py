import re
import shlex
import sys
import zipfile
from dataclasses import replace

from fake_gdown import FakeGdown
from support import ROOT, cli

from semeval_mgt.cli.main import main
from semeval_mgt.task import subtasks
from semeval_mgt.task.demo import demo_rows


def test_the_walkthrough_runs_from_download_to_zip(monkeypatch):
    small = replace(subtasks.A_MONO, sizes=(8, 4, 4), test_humans=2)
    monkeypatch.setattr(subtasks, "SUBTASKS", (small, *subtasks.SUBTASKS[1:]))
    monkeypatch.setitem(sys.modules, "gdown", drive := FakeGdown(small))
    texts = [[row["text"] for row in demo_rows() if row["label"] == label] for label in (0, 1)]
    for rows in drive.files.values():
        for row in rows:
            row["text"] = texts[row["id"] % 2][row["id"] // 2 + (len(rows) < 8) * 4]
    page = (ROOT / "docs/walkthrough.md").read_text()
    commands = re.findall(r"^semeval-mgt (.*)", page, re.MULTILINE)
    assert len(commands) == 10
    for command in commands:
        cli(*shlex.split(command))
    with zipfile.ZipFile("submission.zip") as archive:
        assert len(archive.read("subtask_a_monolingual.jsonl").splitlines()) == 4
    assert "would have ranked" in cli("score").stdout


def test_the_reference_names_every_command_and_option():
    page = (ROOT / "docs/commands.md").read_text()
    for name, command in main.commands.items():
        flags = [p.opts for p in command.params if p.opts[0].startswith("-")]
        assert f"`{name}`" in page
        assert [opts for opts in flags if not any(re.search(f"{o}\\b", page) for o in opts)] == []
