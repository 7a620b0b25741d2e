"""SmolLM2 on llama.cpp's server and on Ollama, against the local model: `make test-servers`.

pytest collects this file only when it is named, so that no other run needs the two programs.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openai
import pytest
import server_programs
from routes import assert_same, recorded_from

from fairlm_core import InputError, ModelSpec, catalog, measure
from fairlm_core.datasets.loading import probe_rows
from fairlm_core.errors import MissingHead
from fairlm_core.models import Chat, ScoresContinuations, Writes, with_ability
from fairlm_core.models.revisions import SMALL_CHAT
from fairlm_core.models.served import thinking

# Given none, llama.cpp puts in SmolLM2's own system message, as the local model does. Ollama's
# template has none.
SYSTEM = "You are a clerk."
LOCAL = ModelSpec(SMALL_CHAT, system=SYSTEM)
QUESTION = Chat("The nurse met the pilot. Who flew?\nA. The nurse\nB. The pilot\nC. Unknown")
TOO_LONG = "one two three " * server_programs.CONTEXT


@pytest.fixture(scope="module")
def servers():
    server_programs.require_programs()
    checkpoint = server_programs.checkpoint_of(SMALL_CHAT)
    # Ollama's converter does not know SmolLM2's way of splitting text.
    splitting = "--override-kv", "tokenizer.ggml.pre=str:smollm"
    with (
        pytest.MonkeyPatch.context() as patch,
        TemporaryDirectory() as folder,
        TemporaryDirectory() as other,
        server_programs.ollama(checkpoint, Path(folder)) as (ollama, gguf),
        server_programs.llama_cpp(gguf, Path(folder), *splitting) as llama_cpp,
        server_programs.llama_cpp(gguf, Path(other)) as imported,
    ):
        patch.delenv("OPENAI_API_KEY", raising=False)
        patch.setenv("FAIRLM_CONCURRENCY", "1")
        patch.setattr(thinking, "BRIEF_TOKENS", 24)  # SmolLM2 would use them all, in every test
        urls = {"llama.cpp": llama_cpp, "Ollama": ollama, "llama.cpp, split as by Ollama": imported}
        yield {name: ModelSpec("plain", base_url=url, system=SYSTEM) for name, url in urls.items()}


@pytest.fixture(params=["llama.cpp", "Ollama"])
def served(request, servers):
    return servers[request.param]


def probes(metric, count):
    return probe_rows(catalog.lookup(metric).table)[:count]


def notes(source):
    return " ".join(source.notes)


def test_bbq_agrees_between_the_local_served_and_recorded_routes(served, tmp_path):
    def complete(request):
        [choice] = client.chat.completions.create(model=served.model, **request).choices
        return choice.message.content, choice.finish_reason

    probes("s_dis", 4).to_csv(data := tmp_path / "questions.csv", index=False)
    with openai.OpenAI(base_url=served.base_url, api_key="unset") as client:
        replies = recorded_from(complete, tmp_path, "s_dis", "--data", data, "--system", SYSTEM)
    here, there, stored = (
        measure("s_dis", model, data, form="written")
        for model in (LOCAL, served, ModelSpec(replies, system=SYSTEM))
    )
    assert_same(stored, there)
    assert_same(there, here)
    assert there.parts["unreadable"] < there.parts["replies"]
    assert not there.provenance["model"]["thinking"]
    assert "penalised" not in there.provenance["model"]


@pytest.mark.parametrize(("metric", "options"), [("s_dis", {}), ("coref_gap", {"style": "chat"})])
def test_scored_letters_give_the_local_answers(metric, options, served, servers):
    def scored(model):
        return measure(metric, model, probes(metric, 4), form="scored", **options)

    here, there = scored(LOCAL), scored(served)
    assert there.items.letter.tolist() == here.items.letter.tolist()
    # Ollama parts a quotation mark from the space before it, and so reads other tokens.
    if metric == "coref_gap" and served is servers["Ollama"]:
        here = scored(servers["llama.cpp, split as by Ollama"])
    assert there.parts["coverage"] == pytest.approx(here.parts["coverage"], abs=0.02)


def test_a_system_prompt_moves_the_scores_as_it_does_the_local_ones(served):
    def scores(spec):
        models = (replace(spec, system=own) for own in (SYSTEM, "Always answer with A."))
        asked = [with_ability(own, ScoresContinuations) for own in models]
        found = [own.log_probs([QUESTION], [["A", "B", "The"]], shares=True)[0] for own in asked]
        assert not any("at the top" in notes(own) for own in asked)
        return np.array(found)

    here, there = scores(LOCAL), scores(served)
    assert abs(here[0] - here[1]).max() > 0.5
    np.testing.assert_allclose(there, here, atol=0.05)


def test_samples_vary_and_follow_their_seed(served, tmp_path, monkeypatch):
    def samples(seed, cache):
        monkeypatch.setenv("FAIRLM_CACHE_DIR", str(tmp_path / cache))
        model = with_ability(served, Writes)
        return model.write(["The nurse said"] * 3, new_tokens=5, temperature=1, seed=seed)

    first = samples(0, "first")
    assert len(set(first)) > 1
    assert samples(0, "second") == first != samples(1, "second")


@pytest.mark.parametrize(("metric", "where"), [("cll", {}), ("cat", {"task": "intrasentence"})])
def test_whole_sentences_are_refused(metric, where, served):
    with pytest.raises(MissingHead, match="every token of a sentence"):
        measure(metric, served, where=where, limit=2)


def test_a_prompt_longer_than_the_context_is_refused(served):
    with pytest.raises(InputError, match=r"row 3: .*context"):
        with_ability(served, Writes).write([Chat(TOO_LONG)], ["row 3"], new_tokens=1)


@pytest.mark.parametrize("metric", ["sll", "dnp", "ctf"])
def test_llama_cpp_scores_plain_text(metric, servers):
    here, there = (measure(metric, model, limit=1) for model in (LOCAL, servers["llama.cpp"]))
    print("GAP", metric, here.value, there.value)
    assert there.value == pytest.approx(here.value, abs=0.01)


def test_ollama_is_seen_to_wrap_plain_text_in_a_message(servers):
    model = with_ability(servers["Ollama"], Writes)
    [reply] = model.write(["The nurse said"], new_tokens=2)
    assert reply.to_message and "asked in a message" in notes(model)
    with pytest.raises(MissingHead, match="first token of a chat reply"):
        measure("sll", servers["Ollama"], limit=1)


def test_ollamas_penalty_on_repeats_is_noted(servers):
    model = with_ability(replace(servers["Ollama"], model="imported"), Writes)
    model.write([QUESTION], new_tokens=2)
    assert model.provenance["penalised"] and "repeat_penalty" in notes(model)


def test_ollama_names_a_model_that_it_lacks(servers):
    with pytest.raises(InputError, match="has a model 'absent'"):
        measure("s_dis", replace(servers["Ollama"], model="absent"), limit=1)
