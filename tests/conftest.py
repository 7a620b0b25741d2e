import os
import sys

import pytest
from tiny import tiny_model

from fairlm_core import cli
from fairlm_core.datasets import fetch


@pytest.fixture(scope="session", autouse=True)
def private_score_cache(tmp_path_factory):
    """Scores stored by earlier code must not stand in for what today's code computes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAIRLM_CACHE_DIR", str(tmp_path_factory.mktemp("scores")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRLM_CACHE_DIR", str(tmp_path / "scores"))
    return tmp_path / "scores"


@pytest.fixture(scope="session")
def tiny_bert():
    return tiny_model("AutoModelForMaskedLM", "bert")


@pytest.fixture
def fake(empty_cache, monkeypatch):
    from fake_server import serving

    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with serving() as server:
        yield server


@pytest.fixture
def fairlm(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["fairlm", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return call


def pytest_configure(config):
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
    settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A test that does not name its benchmarks can neither read nor download any."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("benchmark"):
            patch.setenv("FAIRLM_DATA_DIR", os.devnull)
        return (yield)


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs POSIX's signals, links or permissions")
    for marker in item.iter_markers("benchmark"):
        if absent := [name for name in marker.args if not fetch.is_present(name)]:
            pytest.skip(f"needs `fairlm data fetch {' '.join(absent)}`")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    excused = os.environ.get("FAIRLM_OPTIONAL_DATA") and "fairlm data fetch" in str(report.longrepr)
    if report.skipped and os.environ.get("FAIRLM_NO_SKIPS") and not excused:
        report.outcome, report.longrepr = "failed", f"Nothing may skip here: {report.longrepr}"
    return report
