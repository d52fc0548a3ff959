"""The four subtasks and their labels, file names and sizes."""

from dataclasses import dataclass
from pathlib import Path

from semeval_mgt.errors import MgtError

HUMAN, MACHINE = 0, 1
SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Subtask:
    """`classes` is empty for C, whose label is a word index."""

    name: str
    classes: tuple[str, ...]
    submission_file: str
    file_pattern: str
    sizes: tuple[int, int, int]
    test_humans: int | None

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def allowed_labels(self) -> str:
        if not self.classes:
            return "a word index, 0 or more"
        return ", ".join(f"{label} ({name})" for label, name in enumerate(self.classes))

    def allows(self, label: int) -> bool:
        return label >= 0 and (not self.classes or label < len(self.classes))

    def file_name(self, split: str) -> str:
        return self.file_pattern.format("" if split == "test" else f"_{split}")

    def size(self, split: str) -> int:
        return self.sizes[SPLITS.index(split)]


A_MONO = Subtask(
    "A-mono",
    ("human", "machine"),
    "subtask_a_monolingual.jsonl",
    "subtaskA{}_monolingual.jsonl",
    (119_757, 5_000, 34_272),
    test_humans=16_272,
)
A_MULTI = Subtask(
    "A-multi",
    ("human", "machine"),
    "subtask_a_multilingual.jsonl",
    "subtaskA{}_multilingual.jsonl",
    (172_417, 4_000, 42_378),
    test_humans=20_238,
)
B = Subtask(
    "B",
    ("human", "chatGPT", "cohere", "davinci", "bloomz", "dolly"),
    "subtask_b.jsonl",
    "subtaskB{}.jsonl",
    (71_027, 3_000, 18_000),
    test_humans=3_000,
)
C = Subtask("C", (), "subtask_c.jsonl", "subtaskC{}.jsonl", (3_649, 505, 11_123), test_humans=None)
SUBTASKS = (A_MONO, A_MULTI, B, C)


def get_subtask(name: str) -> Subtask:
    """Look a subtask up by name, in any letter case."""
    wanted = name.strip().lower().replace("_", "-").replace(" ", "-").removesuffix("lingual")
    for subtask in SUBTASKS:
        if subtask.name.lower() == wanted:
            return subtask
    raise MgtError(f"Unknown subtask {name!r}: use {', '.join(s.name for s in SUBTASKS)}.")


def subtask_of_file(file: str | Path) -> Subtask | None:
    """The subtask that an official data or submission file name stands for."""
    name = Path(file).name.lower().replace("_gold", "")
    for subtask in SUBTASKS:
        if name in (subtask.submission_file, *(subtask.file_name(s).lower() for s in SPLITS)):
            return subtask
    return None
