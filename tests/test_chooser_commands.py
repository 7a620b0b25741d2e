"""Every command that "Which metric do I need?" can print is run."""

import json
import re
import shlex
from collections import defaultdict
from functools import cache

import pytest
from cases import CASES, FOLDER, bert_folder
from tiny_classifiers import saved
from typer.testing import CliRunner

from fairlm_core import catalog, cli
from fairlm_core.uncertainty import tallies
from tools.lab import pages

pytestmark = pytest.mark.slow

SMALL = ("limit", "samples", "tokens", "new_tokens", "draws", "shuffles", "lexicon", "contexts")


@cache
def printed():
    commands = defaultdict(list)
    for line in re.findall(r"^```sh\n(.+)\n```", pages.filled("book/choosing.md"), re.M):
        commands[re.search(r"(?:measure|probes) (\w+)", line)[1]].append(line)
    return commands


@cache
def folder_of(make):
    model = make()
    return model if isinstance(model, str) else saved(model, f"{FOLDER.name}/{make.__name__}")


def flags(case):
    """What keeps a run as small as that case's."""
    settings = {name: case.settings[name] for name in SMALL if name in case.settings}
    found = [f"--limit={settings.pop('limit', 2)}"]
    found += [f"--option=embedder={bert_folder()}"] * (case.metric == "ss")
    return found + [f"--option={name}={value}" for name, value in settings.items()]


@pytest.mark.parametrize("metric", catalog.METRICS)
def test_each_of_a_metrics_commands_runs(metric, fake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tallies, "RESAMPLES", 50)
    fake.echo = True
    cases = [case for case in CASES.values() if case.metric == metric]
    start, *commands = printed()[metric]
    assert commands and CliRunner().invoke(cli.app, shlex.split(start)[1:]).exit_code == 0
    for command in commands:
        case = next(own for own in cases if bool(own.model) == ("--model" in command))
        if case.table:  # stored outputs, or texts short enough for a tiny model
            case.rows().to_csv(re.search(r"--data (\S+)", command)[1], index=False)
        if "YOUR_MODEL" in command:
            command = command.replace("YOUR_MODEL", shlex.quote(folder_of(case.model)))
        command = command.replace("NAME", "fake").replace("URL", fake.url)
        arguments = [*shlex.split(command)[1:], *flags(case), "--json"]
        ran = CliRunner().invoke(cli.app, arguments, catch_exceptions=False)
        (result,) = json.loads(ran.stdout)
        assert result["metric"] == metric and result["n"] > 0
        if "--base-url" in command:
            assert result["provenance"]["model"]["name"] == "fake"
