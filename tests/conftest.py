import signal
from fnmatch import fnmatch
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

NEED_TORCH = ["lm/*", "training/*", "systems/*", "*/test_*_with_models.py"]


def why_no_models(path):
    """Why this environment cannot run the models of a test file, if it cannot."""
    from semeval_mgt.compute.runtime import in_paper_environment

    if path.parent.name == "paper":
        return None if find_spec("lmppl") and in_paper_environment() else "needs the paper extra"
    if not find_spec("torch"):
        return "needs torch"
    return "needs transformers 5" if in_paper_environment() else None


class SkippedModule(pytest.Module):
    def collect(self):
        pytest.skip(f"{self.nodeid} {why_no_models(self.path)}")


def pytest_pycollect_makemodule(module_path, parent):
    """A file that cannot even be imported here is reported as skipped, with the reason."""
    name = module_path.relative_to(Path(__file__).parent).as_posix()
    if any(fnmatch(name, each) for each in ["paper/*", *NEED_TORCH]) and why_no_models(module_path):
        return SkippedModule.from_parent(parent, path=module_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test marked `downloads` skips if its model is not on disk and cannot be fetched."""
    from semeval_mgt.lm import snapshots

    fetch = snapshots.find_snapshot

    def fetch_or_skip(name, *rest):
        try:
            return fetch(name, *rest)
        except snapshots.MgtError as error:
            pytest.skip(f"needs a download. {str(error).splitlines()[0]}")

    with pytest.MonkeyPatch.context() as patch:
        if item.get_closest_marker("downloads"):
            patch.setattr(snapshots, "find_snapshot", fetch_or_skip)
        return (yield)


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEMEVAL_MGT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """tiny("gpt2") is the folder of a tiny model of that architecture."""
    pytest.importorskip("torch")
    from tiny_models import build

    return cache(lambda kind, **options: build(kind, tmp_path_factory.mktemp(kind), **options))


@pytest.fixture
def hub(tmp_path):
    from fake_hub import serving

    with serving(tmp_path / "hub") as server:
        yield server


@pytest.fixture
def recipe(tiny):
    """Options under which a tiny encoder learns the made-up classes in a second."""
    values = ["--learning-rate", 3e-3, "--epochs", 3, "--max-length", 32, "--precision", "fp32"]
    return ["--model", tiny("roberta"), *values]


@pytest.fixture
def system(tiny):
    return ["--system", "perplexity", "--lm", tiny("gpt2"), "--threshold", 560]
