"""The work itself, after models have loaded, beside the fastest peer."""

from collections.abc import Iterator
from functools import partial

from bench import TEST_ROWS, Bench
from measure import Measured, command, contender, in_turns, row

COLUMNS = ["Work; peer", "Ours", "Peer", "Speed ratio", "Target"]
Rows = Iterator[list[str]]


def _perplexity_row(
    name: str, peer_name: str, ours: list[Measured], peer: list[Measured], target: str = ""
) -> list[str]:
    pairs = [
        p for a, b in zip(ours, peer, strict=True) for p in zip(a.result, b.result, strict=True)
    ]
    gap = max(abs(value / theirs - 1) for (value, _), theirs in pairs)
    rate = sum(tokens for (_, tokens), _ in pairs) / sum(each.seconds for each in ours)
    figures = f"{rate:,.0f} tokens/s, worst gap {100 * gap:.2g}%"
    return row(f"{name} ({figures}); {peer_name}", ours, peer, target)


def _beside_lmppl(bench: Bench, kind: str, count: int, batches: tuple[int, ...]) -> Rows:
    files, is_essays = bench.samples(kind, count), kind == "English essays"

    def lmppl(size: int, number: int) -> Measured:
        return contender("lmppl", files[number], size, python=bench.paper_python)

    best = min(batches, key=lambda size: lmppl(size, 0).seconds)
    subtask = "A-mono" if "English" in kind else "A-multi"
    peer, ours, ensemble, *exact = in_turns(
        bench.rounds,
        partial(lmppl, best),
        lambda n: contender("our_perplexity", files[n], "cpu", "auto"),
        lambda n: contender("our_ensemble", files[n], "cpu", subtask),
        *[lambda n: contender("our_perplexity", files[n], "cpu", "fp32")] * is_essays,
    )
    name, same = f"GPT-2 perplexity, {count} {kind}", "the same lmppl run"
    yield _perplexity_row(name, f"lmppl at batch {best}", ours, peer, "4x, 0.5%")
    if is_essays:
        yield _perplexity_row("The same in fp32", same, exact[0], peer, "0.01%")
    yield row(f"`ensemble` on those texts; {same}", ensemble, peer, "4x" * is_essays)


def essays(bench: Bench) -> Rows:
    return _beside_lmppl(bench, "English essays", 32, (1, 2))


def exam_essays(bench: Bench) -> Rows:
    """Fewer of these lie near the threshold, where `ensemble` reads a text again."""
    return _beside_lmppl(bench, "English exam essays", 32, (1, 2))


def short_texts(bench: Bench) -> Rows:
    return _beside_lmppl(bench, "short English texts", 96, (2, 4, 8))


def other_languages(bench: Bench) -> Rows:
    yield from _beside_lmppl(bench, "Chinese texts", 8, (1, 2))
    yield from _beside_lmppl(bench, "Arabic texts", 6, (1, 2))


def _encoders(bench: Bench, device: str, model: str, tokens: int, counts: tuple[int, int]) -> Rows:
    files = bench.samples("mixed English texts", counts[0])
    ours, peer = in_turns(
        bench.rounds,
        lambda n: contender("our_encoder", files[n], device, bench.encoder, tokens),
        lambda n: contender("stock_pipeline", files[n], device, bench.encoder, tokens),
    )
    same = [
        x == y
        for a, b in zip(ours, peer, strict=True)
        for x, y in zip(a.result, b.result, strict=True)
    ]
    name = f"{model} labels {counts[0]:,} texts ({sum(same):,} of {len(same):,} labels unchanged)"
    yield row(f"{name}; pipeline", ours, peer, "3x, 99.5%")
    files = bench.samples("mixed English texts", counts[1])
    ours, peer = in_turns(
        bench.rounds,
        lambda n: contender("our_trainer", files[n], device, f"FacebookAI/{model}", tokens),
        lambda n: contender("stock_trainer", files[n], device, f"FacebookAI/{model}", tokens),
    )
    yield row(f"{model}, an epoch of {counts[1]:,} texts; Trainer", ours, peer, "2x")


def encoders(bench: Bench) -> Rows:
    return _encoders(bench, "cpu", "roberta-base", 128, (96, 64))


def gpu(bench: Bench) -> Rows:
    files = bench.samples("mixed English texts", 1000)
    best = min((16, 64), key=lambda size: contender("plain_perplexity", files[0], size).seconds)
    peer, ours, ensemble = in_turns(
        bench.rounds,
        lambda n: contender("plain_perplexity", files[n], best),
        lambda n: contender("our_perplexity", files[n], "cuda", "auto"),
        lambda n: contender("our_ensemble", files[n], "cuda", "A-mono"),
    )
    plain = f"transformers in bf16, sorted, at batch {best}"
    yield _perplexity_row("GPT-2 perplexity, 1,000 texts", plain, ours, peer)
    yield row("`ensemble` on those texts; the same run", ensemble, peer)
    yield from _encoders(bench, "cuda", "xlm-roberta-large", 512, (1000, 640))


def scoring(bench: Bench) -> Rows:
    gold = bench.essays(TEST_ROWS)
    files = [bench.labels(f"team{n}", TEST_ROWS) for n in range(5)]
    peer, score, report, compare = in_turns(
        bench.rounds,
        lambda _: contender("organisers_scorer", files[0], gold),
        lambda _: command("score", files[0], "--gold", gold),
        lambda _: command("report", files[0], "--gold", gold, "--html", bench.work / "page.html"),
        lambda _: command("compare", *files, "--gold", gold),
    )
    size = f"{TEST_ROWS:,} rows, {gold.stat().st_size / 1e6:.0f} MB"
    yield row(
        f"`score`, {size}; the organisers' method", score, peer, "3x, an eighth of the memory"
    )
    yield row("`report --html` on those; the same scoring run", report, peer, "0.25x")
    yield row("`compare` five such files; the same scoring run", compare, peer, "0.67x")
