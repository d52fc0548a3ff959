"""From `--system NAME`, `DIR` or `module:Class` to a detector or a ready system."""

import importlib
import inspect
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from semeval_mgt.analysis.shift import Profile
from semeval_mgt.errors import MgtError
from semeval_mgt.feedback import log
from semeval_mgt.lm.hub import find_model
from semeval_mgt.lm.runtime import Runtime
from semeval_mgt.systems.detector import Detector
from semeval_mgt.systems.rule import DecisionRule
from semeval_mgt.systems.storage import is_saved_system, read_index, restore_system
from semeval_mgt.systems.system import System
from semeval_mgt.task.jsonl import PathLike
from semeval_mgt.task.language import ENGLISH
from semeval_mgt.task.subtasks import A_MONO, Subtask, get_subtask

DEFAULT_SYSTEM = "ensemble"
SHIPPED = Path(__file__).with_name("shipped")
SYSTEMS = {
    "ensemble": "ensemble.detector:Ensemble",
    "perplexity": "perplexity:PerplexityThreshold",
    "finetune": "encoder.detector:Finetune",
    "fusion": "encoder.detector:Fusion",
    "baseline": "encoder.detector:Baseline",
    "fast-detectgpt": "zero_shot:FastDetectGpt",
    "binoculars": "zero_shot:Binoculars",
    "paper-perplexity": "perplexity:PaperPerplexity",
    "paper-fusion": "encoder.paper:PaperFusion",
}


def canonical_name(name: str) -> str:
    return name.lower() if name.lower() in SYSTEMS else name


def saved_folder(system: PathLike | None) -> Path | None:
    """The folder that `--system` means, if any. A saved system wins over a built-in name."""
    if not isinstance(system, str):
        return system
    is_built_in = system.lower() in SYSTEMS and not is_saved_system(Path(system))
    return Path(system) if system and Path(system).is_dir() and not is_built_in else None


def detector_class(name: str) -> type[Detector]:
    if name in SYSTEMS:
        module, attribute = f"{__package__}.{SYSTEMS[name]}".split(":")
        found = getattr(importlib.import_module(module), attribute)
    elif ":" in name:
        found = _plug_in(name)
    else:
        raise MgtError(
            f"Unknown system {name!r}. Use {', '.join(SYSTEMS)}, "
            "a saved system's folder, or module:Class."
        )
    found.check_environment()
    detector: type[Detector] = found
    return detector


def _plug_in(name: str) -> Any:
    module, attribute = name.split(":", 1)
    if "" not in sys.path:
        sys.path.append("")
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise MgtError(f"Cannot load the detector {name}: {error}.") from error
    if not (isinstance(found, type) and issubclass(found, Detector)) or inspect.isabstract(found):
        raise MgtError(f"{name} must be a subclass of semeval_mgt.Detector with a `score` method.")
    return found


def new_detector(
    name: str, subtask: Subtask, options: Mapping[str, Any], runtime: Runtime
) -> Detector:
    """An unfitted detector, with its options checked and its models pinned to revisions."""
    kind = detector_class(name)
    if subtask.name not in kind.subtasks:
        raise MgtError(f"{name} serves {', '.join(kind.subtasks)}, not subtask {subtask.name}.")
    chosen = kind.default_options(subtask)
    for key, value in options.items():
        flag = f"--{key.replace('_', '-')}"
        if key not in chosen:
            raise MgtError(f"{name} takes no {flag} for subtask {subtask.name}.")
        try:
            given = [value] if isinstance(chosen[key], list) and isinstance(value, str) else value
            chosen[key] = (
                given if chosen[key] is None else msgspec.convert(given, type(chosen[key]))
            )
        except msgspec.ValidationError as error:
            raise MgtError(f"{flag}: {error}.") from error
    for key in chosen.keys() & kind.model_options:
        chosen[key] = _pinned(chosen[key])
    return kind(subtask, chosen, runtime)


def _pinned(models: Any) -> Any:
    return find_model(models).reference if isinstance(models, str) else [_pinned(m) for m in models]


def _open_saved(
    folder: Path, subtask: Subtask | None, lm: Sequence[str], runtime: Runtime
) -> System:
    index = read_index(folder)
    own = get_subtask(index.subtask)
    if subtask and subtask is not own:
        raise MgtError(f"{folder} was trained for subtask {own.name}, not {subtask.name}.")
    if ":" in index.system and Path(
        *index.system.split(":")[0].split(".")
    ).resolve().is_relative_to(folder.resolve()):
        raise MgtError(
            f"{folder}: the system names code inside its own folder, which is never run."
        )
    kind = detector_class(index.system)
    if (
        missing := kind.default_options(own).keys() - index.options.keys()
        if index.system in SYSTEMS
        else ()
    ):
        raise MgtError(
            f"{folder}: the saved system is damaged; it lacks {', '.join(sorted(missing))}."
        )
    options = dict(index.options)
    if lm:
        options["lm"] = _pinned(lm)
        if _revisions(options["lm"]) != _revisions(index.options.get("lm", [])):
            raise MgtError(_needs_own_calibration(index.system))
    return restore_system(folder, index, kind(own, options, runtime))


def _revisions(references: Sequence[str]) -> list[str]:
    return [reference.rsplit("@", 1)[-1] for reference in references]


def _needs_own_calibration(name: str) -> str:
    return (
        f"{name} has no threshold for this language model and subtask: each needs its own "
        f"calibration. Run `semeval-mgt train --system {name} --lm ... -o DIR` on labelled texts, "
        "or `semeval-mgt calibrate` on human ones, and then use --system DIR."
    )


def load_system(
    system: PathLike | None = None,
    subtask: str | None = None,
    *,
    lm: Sequence[str] = (),
    threshold: float | None = None,
    max_fpr: float | None = None,
    runtime: Runtime | None = None,
) -> System:
    """A system ready to `judge` texts: by name, from a saved folder, or as `module:Class`."""
    if threshold is not None and max_fpr is not None:
        raise MgtError("Give --threshold or --max-fpr, not both.")
    lm = [lm] if isinstance(lm, str) else lm
    wanted, runtime = get_subtask(subtask) if subtask else None, runtime or Runtime()
    if folder := saved_folder(system):
        if system in SYSTEMS:
            log.info("Using the saved system in ./%s, not the built-in one.", system)
        loaded = _open_saved(folder, wanted, lm, runtime)
    else:
        name = canonical_name(str(system or DEFAULT_SYSTEM))
        loaded = _open_named(name, wanted or A_MONO, lm, runtime, threshold is not None)
    if threshold is None and max_fpr is None:
        return loaded
    if not loaded.detector.subtask.is_binary:
        raise MgtError(
            "Subtask B takes the likeliest class, so it has no --threshold or --max-fpr."
        )
    if max_fpr is not None:
        return replace(loaded, rule=loaded.rule.with_max_fpr(max_fpr))
    if loaded.detector.gives_probabilities and not 0 <= (threshold or 0) <= 1:
        raise MgtError(f"{loaded.name} gives probabilities, so --threshold lies between 0 and 1.")
    return replace(loaded, rule=DecisionRule.at((threshold or 0) * loaded.detector.threshold_sign))


def _open_named(
    name: str, subtask: Subtask, lm: Sequence[str], runtime: Runtime, has_threshold: bool
) -> System:
    kind = detector_class(name)
    if not subtask.classes:
        raise MgtError(
            "No system predicts subtask C. `score`, `check` and `submit` handle its files."
        )
    shipped = SHIPPED / name / subtask.name
    if (
        name in SYSTEMS
        and is_saved_system(shipped)
        and not (lm and has_threshold and kind.scores_untrained)
    ):
        return _open_saved(shipped, subtask, lm, runtime)
    if not kind.scores_untrained:
        raise MgtError(
            f"{name} must be trained for subtask {subtask.name} first: `semeval-mgt train "
            f"--subtask {subtask.name} --system {name} -o DIR`, then --system DIR."
        )
    detector = new_detector(name, subtask, {"lm": lm} if lm else {}, runtime)
    rule = detector.default_rule()
    if rule is None and not has_threshold:
        raise MgtError(_needs_own_calibration(name))
    # A built-in rule that needs no training is the paper's, which was set on English.
    profile = Profile([ENGLISH]) if rule and name in SYSTEMS else None
    return System(name, detector, rule or DecisionRule.at(0.0), profile)


def models_needed(system: PathLike, subtask: str | None) -> list[str]:
    """What predicting with a saved system reads, or what predicting and training a named one do."""
    name = canonical_name(str(system))
    if saved_folder(system):
        return load_system(system, subtask).detector.required_models()
    kind = detector_class(name)
    needed = []
    for task in map(get_subtask, [subtask] if subtask else kind.subtasks):
        needed += kind.models_in(kind.default_options(task))
        if name in SYSTEMS and is_saved_system(shipped := SHIPPED / name / task.name):
            needed += kind.models_in(read_index(shipped).options)
    return needed
