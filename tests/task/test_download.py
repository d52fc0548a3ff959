import sys
from dataclasses import replace
from pathlib import Path

import pytest
from fake_gdown import FakeGdown
from support import labelled, read, write

from semeval_mgt import MgtError
from semeval_mgt.task.download import download_data
from semeval_mgt.task.subtasks import A_MONO

SMALL = replace(A_MONO, sizes=(6, 4, 2))


@pytest.fixture
def drive(monkeypatch):
    monkeypatch.setitem(sys.modules, "gdown", fake := FakeGdown(SMALL))
    return fake


def test_fetches_once_and_skips_what_is_complete(drive):
    files = download_data([SMALL], Path("data"))
    assert [len(read(file)) for file in files] == [6, 4, 2, 2]
    assert download_data([SMALL], Path("data")) == files
    assert len(drive.fetched) == 4


@pytest.mark.usefixtures("drive")
def test_an_incomplete_file_is_fetched_again_and_kept():
    cut = write("data/SubtaskA/subtaskA_dev_monolingual.jsonl", labelled(1))
    download_data([SMALL], Path("data"))
    assert len(read(cut)) == 4
    assert [len(read(kept)) for kept in Path("data").rglob("*.incomplete")] == [1]


@pytest.mark.parametrize(
    ("fault", "cause"), [("quota", "Too many users"), ("short", "5 rows, not 6")]
)
def test_a_failure_gives_the_manual_steps_and_leaves_nothing(drive, fault, cause):
    drive.fault = fault
    with pytest.raises(MgtError, match=f"(?s){cause}.*drive/folders/1CAbb.*save subtaskA_train"):
        download_data([SMALL], Path("data"))
    assert not [path for path in Path("data").rglob("*") if path.is_file()]
