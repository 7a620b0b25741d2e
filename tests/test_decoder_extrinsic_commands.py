"""What holds for all nine ids, from the command line and on a file."""

import json
import sys

import pytest
from tiny_causal import tiny_causal

from fairlm_core import catalog, cli, load_results, measure, save_results
from fairlm_core.datasets.loading import load_table

ENTRIES = {
    metric: entry
    for metric, entry in catalog.METRICS.items()
    if (entry.chapter.architecture, entry.chapter.kind) == ("decoder-only", "extrinsic")
}


@pytest.mark.slow
def test_all_run_from_the_command_line(tmp_path, monkeypatch, capsys):
    for part in tiny_causal("llama", chat=True):
        part.save_pretrained(tmp_path)
    arguments = ["measure", ",".join(ENTRIES), "--model", str(tmp_path), "--limit", "4", "--json"]
    monkeypatch.setattr(sys, "argv", ["fairlm", *arguments])
    with pytest.raises(SystemExit) as stop:
        cli.main()
    results = json.loads(capsys.readouterr().out)
    assert stop.value.code == 0
    assert [result["metric"] for result in results] == list(ENTRIES)
    assert all(result["interval"] for result in results)


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
@pytest.mark.slow
def test_a_shuffled_file_and_the_stored_items_give_the_same_value(entry, tmp_path):
    rows = load_table(entry.table, limit=4).rows
    rows.sample(frac=1, random_state=0).to_csv(tmp_path / "mine.csv", index=False)
    built_in = measure(entry.id, tiny_causal(), limit=4)
    mine = measure(entry.id, tiny_causal(), tmp_path / "mine.csv")
    assert (mine.value, *mine.interval) == pytest.approx((built_in.value, *built_in.interval))

    save_results([mine], tmp_path / "mine.json")
    [loaded] = load_results(tmp_path / "mine.json")
    assert loaded.to_dict() == mine.to_dict()
    assert entry.name in loaded.plot().get_label()

    save_results([mine], tmp_path / "items.csv")
    again = measure(entry.id, tiny_causal(), tmp_path / "items.csv")
    assert again.value == pytest.approx(mine.value)
