"""The timed work, ours and the peers'. Loading a model is not timed, except where stated."""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

WARM_UP = ["A short text that warms the kernels up before the clock starts."] * 2


def column(file: str, name: str = "text") -> list[Any]:
    return [json.loads(line)[name] for line in Path(file).read_bytes().splitlines()]


def timed(work: Callable[[], Any]) -> None:
    started = time.perf_counter()
    result = work()
    print(json.dumps({"seconds": time.perf_counter() - started, "result": result}, default=str))


def lmppl(file: str, batch_size: str) -> None:
    from semeval_mgt import Runtime
    from semeval_mgt.lm.paper import LmpplMeter

    scorer = LmpplMeter("gpt2", Runtime("cpu"), 1024).scorer
    scorer.get_perplexity(WARM_UP)
    timed(lambda: scorer.get_perplexity(column(file), batch_size=int(batch_size)))


def our_perplexity(file: str) -> None:
    from semeval_mgt import Runtime
    from semeval_mgt.lm.perplexity import PerplexityMeter

    meter = PerplexityMeter("gpt2", Runtime("cpu", cache=False))
    meter(WARM_UP)
    timed(lambda: [each[:2] for each in meter(column(file))])


def our_system(name: str, file: str, max_length: str = "") -> None:
    from semeval_mgt import Runtime, load_system

    system: Any = load_system(name, runtime=Runtime("cpu", cache=False))
    if max_length:
        system.detector.options["max_length"] = int(max_length)
        system.detector = type(system.detector)(
            system.detector.subtask, system.detector.options, system.detector.runtime
        )
        system.detector.load(system.folder)
    system.judge(WARM_UP)
    timed(lambda: [verdict.label for verdict in system.judge(column(file))])


def stock_pipeline(folder: str, file: str, max_length: str) -> None:
    import transformers

    classify = transformers.pipeline("text-classification", f"{folder}/detector", device="cpu")
    classify(WARM_UP)
    options: dict[str, Any] = {"batch_size": 16, "truncation": True, "max_length": int(max_length)}
    timed(lambda: [int(each["label"] == "machine") for each in classify(column(file), **options)])


def stock_trainer(model: str, file: str, max_length: str) -> None:
    import transformers

    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model)
    rows = [
        {**tokenizer(text, truncation=True, max_length=int(max_length)), "label": label}
        for text, label in zip(column(file), column(file, "label"), strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        trainer = transformers.Trainer(
            transformers.AutoModelForSequenceClassification.from_pretrained(model),
            transformers.TrainingArguments(
                folder,
                per_device_train_batch_size=16,
                num_train_epochs=1,
                save_strategy="no",
                use_cpu=True,
            ),
            transformers.DataCollatorWithPadding(tokenizer),
            rows,
        )
        timed(trainer.train)


def our_trainer(model: str, file: str, max_length: str) -> None:
    """The epoch alone, as above: neither side's evaluation or saving is timed."""
    from semeval_mgt import Runtime, train
    from semeval_mgt.training.loop import FineTuning

    def time_and_stop(self: Any, pace: Any) -> None:
        timed(lambda: one_epoch(self, pace))
        raise SystemExit

    one_epoch = FineTuning._train_epoch
    FineTuning._train_epoch = time_and_stop  # type: ignore[method-assign]
    with tempfile.TemporaryDirectory() as folder:
        options: dict[str, Any] = {
            "model": model,
            "max_length": int(max_length),
            "runtime": Runtime("cpu"),
        }
        train(file, dev=file, subtask="A-mono", system="baseline", output=folder, **options)


def organisers_scorer(predictions: str, gold: str) -> None:
    """Timed from outside, with its imports."""
    import pandas as pd
    from sklearn.metrics import accuracy_score, f1_score

    ours, theirs = (pd.read_json(file, lines=True)[["id", "label"]] for file in (predictions, gold))
    merged = ours.merge(theirs, on="id")
    pair = merged["label_y"], merged["label_x"]
    print(f1_score(*pair, average="macro"), f1_score(*pair, average="micro"), accuracy_score(*pair))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
