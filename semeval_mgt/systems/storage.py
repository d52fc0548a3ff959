"""A saved system: a folder of JSON and safetensors, with a format version and checksums."""

import hashlib
import json
import math
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from semeval_mgt.analysis.shift import Profile
from semeval_mgt.compute.spread import is_main_process
from semeval_mgt.errors import MgtError
from semeval_mgt.files.claims import locked
from semeval_mgt.files.output import check_writable, write_json, writing
from semeval_mgt.files.stored import as_stored, file_hash, read_stored
from semeval_mgt.systems.detector import Detector
from semeval_mgt.systems.rule import DecisionRule
from semeval_mgt.systems.system import System
from semeval_mgt.task.provenance import DataFile

FORMAT = 2
INDEX = "system.json"
ARRAYS = "arrays.safetensors"
DETECTOR = "detector"


@dataclass(frozen=True)
class Index:
    """The content of system.json. `files` maps every other file to its SHA-256.

    Format 1 lacks the fields that have defaults.
    """

    format: int
    system: str
    subtask: str
    options: dict[str, Any]
    thresholds: dict[str, float]
    max_fpr: float | None
    profile: Profile | None
    fitted_on: list[DataFile]
    report: dict[str, Any]
    files: dict[str, str]
    version: int = 1
    classes: tuple[str, ...] = ()


def is_saved_system(folder: Path) -> bool:
    return (folder / INDEX).is_file()


def check_destination(folder: Path, force: bool) -> None:
    """Refuse, before any work is done, a folder that saving would damage."""
    check_writable(folder / INDEX)
    if is_saved_system(folder):
        if not force:
            raise MgtError(f"{folder} holds a finished system. Choose another -o, or add --force.")
    # A save that was cut short leaves our own arrays, and perhaps the detector, without an index.
    elif not _holds_our_arrays(folder / ARRAYS):
        for path in (folder / ARRAYS, folder / DETECTOR):
            if path.exists():
                raise MgtError(f"{path} is in the way. Choose another -o.")


def _holds_our_arrays(path: Path) -> bool:
    try:
        with safe_open(path, "numpy") as arrays:
            names = list(arrays.keys())
    except (OSError, SafetensorError):
        return False
    return all(name.startswith(("seen/", "human/")) for name in names)


@contextmanager
def claim_destination(folder: Path, force: bool) -> Iterator[None]:
    """`check_destination`, and keep other runs out of the folder until the block ends."""
    check_writable(folder / INDEX)
    with locked(folder / INDEX) if is_main_process() else nullcontext():
        check_destination(folder, force)
        yield


def save_system(system: System, folder: Path) -> None:
    """Any system already there stays whole until the new one is written in full."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with (
        writing(folder, SafetensorError),
        tempfile.TemporaryDirectory(dir=folder, prefix=".saving") as scratch,
    ):
        staged = Path(scratch)
        if system.folder and system.folder.exists():
            shutil.copytree(system.folder, staged / DETECTOR, copy_function=shutil.copyfile)
        else:
            (staged / DETECTOR).mkdir()
            system.detector.save(staged / DETECTOR)
        arrays = {f"seen/{role}": np.unique(hashes) for role, hashes in system.seen.items()}
        arrays |= {f"human/{group}": np.sort(s) for group, s in system.rule.human_scores.items()}
        (staged / ARRAYS).write_bytes(safetensors.numpy.save(arrays))
        _share_like(staged / ARRAYS, staged / DETECTOR)
        files = sorted(file for file in staged.rglob("*") if file.is_file())
        index = Index(
            FORMAT,
            system.detector.saved_as or system.name,
            system.detector.subtask.name,
            system.detector.options,
            dict(system.rule.thresholds),
            system.rule.max_fpr,
            system.profile,
            system.fitted_on,
            system.report,
            {file.relative_to(staged).as_posix(): file_hash(file) for file in files},
            system.detector.version,
            system.detector.subtask.classes,
        )
        write_json(staged / INDEX, as_stored(index))
        for name in (INDEX, DETECTOR):
            if (folder / name).exists():
                (folder / name).rename(staged / f"old-{name}")
        for name in (ARRAYS, DETECTOR, INDEX):
            (staged / name).replace(folder / name)


def _share_like(ordinary: Path, folder: Path) -> None:
    """safetensors writes files for their owner alone, and a copy keeps its source's modes."""
    mode = ordinary.stat().st_mode & 0o666
    searchable = mode | (mode & 0o444) >> 2
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(searchable if path.is_dir() else mode)


def damaged(folder: Path, cause: str) -> MgtError:
    return MgtError(f"{folder / INDEX}: the file is damaged ({cause}).")


def read_index(folder: Path) -> Index:
    if not is_saved_system(folder):
        raise MgtError(
            f"{folder}: not a saved system, as it has no {INDEX}. "
            "If training was interrupted, finish it with `train --resume`."
        )
    index = read_stored(folder / INDEX, Index, FORMAT)
    if not index.thresholds or ARRAYS not in index.files:
        raise damaged(folder, "no threshold, or no list of files")
    if not all(map(math.isfinite, index.thresholds.values())):
        raise damaged(folder, "a threshold is not a finite number")
    if index.max_fpr is not None and not 0 < index.max_fpr < 1:
        raise damaged(folder, f"max_fpr is {index.max_fpr:g}, not a rate between 0 and 1")
    for name, checksum in index.files.items():
        if not (folder / name).is_file() or file_hash(folder / name) != checksum:
            raise MgtError(f"{folder}: the saved system is damaged; {name} is missing or changed.")
    return index


def restore_system(folder: Path, index: Index, detector: Detector) -> System:
    # A conformal threshold lies just above the highest human score, which may be 1.
    of_texts = DecisionRule(index.thresholds).text_thresholds.values()
    in_range = bool(of_texts) and all(0 <= each <= math.nextafter(1, 2) for each in of_texts)
    if detector.gives_probabilities and not in_range:
        raise damaged(folder, "a threshold is not a probability between 0 and 1")
    arrays = safetensors.numpy.load((folder / ARRAYS).read_bytes())

    def under(prefix: str) -> dict[str, np.ndarray]:
        return {
            k.removeprefix(prefix): a for k, a in sorted(arrays.items()) if k.startswith(prefix)
        }

    human_scores = {group: scores.tolist() for group, scores in under("human/").items()}
    detector.load(folder / DETECTOR)
    return System(
        index.system,
        detector,
        DecisionRule(index.thresholds, index.max_fpr, human_scores),
        index.profile,
        index.fitted_on,
        under("seen/"),
        index.report,
        folder / DETECTOR,
        hashlib.sha256(json.dumps(index.files).encode()).hexdigest(),
    )
