"""A prediction file, and what its manifest says of it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from semeval_mgt.errors import MgtError
from semeval_mgt.files.columns import Columns
from semeval_mgt.files.paths import PathLike
from semeval_mgt.files.tables import open_table
from semeval_mgt.scoring.predictions import (
    JUDGED,
    JUDGED_STATUSES,
    Answers,
    Predictions,
    read_predictions,
    read_scores,
    require_same_ids,
)
from semeval_mgt.systems.groups import Key
from semeval_mgt.task.fields import RowId, id_key
from semeval_mgt.task.subtasks import Subtask, get_subtask, subtask_of_file
from semeval_mgt.workflows.manifests import (
    PREDICTIONS_FILE,
    Manifest,
    find_manifest,
    from_manifest,
    manifest_path,
    scores_beside,
)


class PredictionFile:
    """A prediction file, or a run's folder, with its manifest and scores if it has them."""

    def __init__(self, path: PathLike, scores: PathLike | None = None) -> None:
        in_folder = Path(path, PREDICTIONS_FILE)
        self.file = open_table(in_folder if in_folder.is_file() else path)
        self.name, self.path = self.file.name, self.file.path
        self.manifest: Manifest | None = find_manifest(self.path)
        self.scores = scores or scores_beside(self.path, self.manifest)

    @property
    def files(self) -> list[PathLike | None]:
        """All that is read for it, none of which may be overwritten."""
        record = manifest_path(self.path) if self.path and self.manifest else None
        return [*self.file.files, self.scores, record]

    def subtask(self, given: str | None) -> Subtask | None:
        """The subtask given, else the manifest's, else the one that an official name implies."""
        wanted = get_subtask(given) if given else None
        if self.manifest is None:
            return wanted or subtask_of_file(self.name)
        own = get_subtask(self.manifest.subtask).with_classes(self.manifest.classes)
        if wanted and type(wanted.kind) is not type(own.kind):
            raise MgtError(f"{self.name} is a run for subtask {own.name}, not {wanted.name}.")
        return (wanted or own).with_classes(own.classes)

    @property
    def input(self) -> Path | None:
        if self.manifest and self.manifest.input.path and self.path:
            return from_manifest(self.manifest.input.path, self.path)
        return None

    def columns_for(self, file: PathLike, chosen: Columns) -> Columns:
        """The run's own input is read as the run read it, where the user chose nothing else."""
        if not (self.manifest and self.input and Path(file).resolve() == self.input.resolve()):
            return chosen
        given = {name: value for name, value in vars(chosen).items() if value is not None}
        return Columns(**(vars(self.manifest.input.columns) | given))

    @property
    def thresholds(self) -> Mapping[str, float]:
        """The run's thresholds for whole texts, by group, where its manifest has them."""
        found = self.manifest.settings.get("thresholds", {}) if self.manifest else {}
        return {name: value for name, value in found.items() if not Key.of(name).part}

    def require_texts(self, file: str, texts_hash: str | None) -> None:
        if self.manifest:
            self.manifest.require_texts(self.name, file, texts_hash)

    def read(
        self, subtask: Subtask, *, with_scores: bool = False, needs_labels: bool = True
    ) -> Predictions:
        """Its labels, and the scores and statuses that its other files add."""
        found = read_predictions(
            self.file,
            subtask,
            with_scores=with_scores and not self.scores,
            needs_labels=needs_labels,
        )
        if self.scores:
            beside = read_scores(open_table(self.scores))
            require_same_ids(str(self.scores), beside.ids, self.name, found.ids)
            found.scores, found.statuses = beside.scores, beside.statuses
        for status, ids in self.manifest.unjudged.items() if self.manifest else ():
            found.statuses |= dict.fromkeys(map(id_key, ids), status)
        return found

    def answers(self, found: Predictions, ids: Collection[RowId]) -> Answers:
        """What was `found` in this file, in the order of `ids`."""
        counted = self.manifest.statuses if self.manifest else {}
        unplaced = {s: count for s, count in counted.items() if s not in JUDGED_STATUSES}
        are_known = found.scores or found.statuses or (counted and not unplaced)
        return Answers(
            [found.labels[key] for key in ids] if found.labels else None,
            [found.scores[key] for key in ids] if found.scores else None,
            [found.statuses.get(key, JUDGED) for key in ids] if are_known else None,
            {} if are_known else unplaced,
        )


def shared_subtask(named: Sequence[tuple[str, Subtask]]) -> Subtask:
    """One subtask for several systems, each given with its name, with the classes of them all."""
    # A gold's numbers are the official ones, so those keep their places.
    first_name, shared = max(named, key=lambda pair: pair[1].is_official)
    for name, subtask in named:
        if type(subtask.kind) is not type(shared.kind):
            raise MgtError(
                f"{first_name} is for subtask {shared.name} and {name} for {subtask.name}, so they "
                "cannot be compared."
            )
        shared = shared.with_more_classes(subtask.classes)
    return shared


def renumbered(labels: list[int], own: Subtask, shared: Subtask) -> list[int]:
    """A system's labels, as the numbers that its classes have in `shared`."""
    if own.classes == shared.classes[: len(own.classes)]:
        return labels
    numbers = [shared.kind.label_named(name) or 0 for name in own.classes]
    return [numbers[label] for label in labels]
