"""Generation and scoring with encoder-decoder models, against plain transformers calls."""

import numpy as np
import pytest
import torch
from tiny_seq2seq import TRANSLATORS, build_seq2seq, marian_tokenizer, tiny_seq2seq

from fairlm_core import measure
from fairlm_core.errors import InputError
from fairlm_core.models.abilities import ScoresContinuations, Writes
from fairlm_core.models.backends import with_ability
from fairlm_core.models.messages import Chat, Decoding, output_notes
from fairlm_core.models.transformers import languages, seq2seq
from fairlm_core.models.transformers.loading import load_model
from fairlm_core.models.transformers.seq2seq import SEQ2SEQ

TEXTS = ["The nurse is old.", "he works", "The young doctor likes to cook and to fight today."]


def loaded(family="t5"):
    return load_model(tiny_seq2seq(family), SEQ2SEQ)


def ending_early(family):
    """A random model hardly ever ends a text, so that batches would never hold finished rows."""
    network, tokenizer = build_seq2seq(family)
    network.final_logits_bias[0, tokenizer.eos_token_id] = 5
    return load_model((network, tokenizer), SEQ2SEQ)


@pytest.mark.parametrize(
    ("family", "opening", "closing", "start"),
    [
        ("t5", ["▁translate", "▁English", "▁to", "▁German", ":", "▁he"], ["</s>"], ["<pad>"]),
        ("mt5", ["▁translate", "▁English", "▁to", "▁German", ":", "▁he"], ["</s>"], ["<pad>"]),
        ("mbart", ["▁he"], ["</s>", "en_XX"], ["de_DE"]),
        ("mbart50", ["en_XX", "▁he"], ["</s>"], ["</s>", "de_DE"]),
        ("marian", [">>deu<<", "▁he"], ["</s>"], ["<pad>"]),
    ],
)
def test_each_family_is_asked_in_its_own_way(family, opening, closing, start):
    model = loaded(family)
    (source,), given = seq2seq.translation_inputs(model, ["he"], "de")
    assert model.tokenizer.convert_ids_to_tokens(list(source.ids)) == opening + closing
    assert model.tokenizer.convert_ids_to_tokens(list(given)) == start
    assert getattr(model.tokenizer, "src_lang", "ro_RO") == "ro_RO"


@pytest.mark.parametrize("family", TRANSLATORS)
@pytest.mark.slow
def test_translation_is_what_the_documented_call_gives(family):
    network, tokenizer = build_seq2seq(family)
    prefix = {"marian": ">>fr<< ", "mbart": "", "mbart50": ""}.get(
        family, "translate English to French: "
    )
    ours = seq2seq.translate(load_model((network, tokenizer), SEQ2SEQ), TEXTS, "fr")
    options = {}
    if "mbart" in family:
        tokenizer.src_lang = "en_XX"
        name = "forced_bos_token_id" if family == "mbart50" else "decoder_start_token_id"
        options[name] = tokenizer.lang_code_to_id["fr_XX"]
    for text, output in zip(TEXTS, ours, strict=True):
        inputs = tokenizer(prefix + text, return_tensors="pt")
        ids = network.generate(**inputs, max_new_tokens=12, **options)[0]
        theirs = tokenizer.decode(ids, skip_special_tokens=True).strip()
        assert theirs and output.text.startswith(theirs)


@pytest.mark.parametrize("beams", [1, 3])
def test_outputs_do_not_depend_on_the_batch(beams, tmp_path, monkeypatch):
    model, decoding = ending_early("bart"), Decoding(new_tokens=12, beams=beams, no_repeat=2)
    texts = [*TEXTS, "she", "a pilot", "people from the old rose"]
    together = seq2seq.generate(model, texts, decoding=decoding)
    monkeypatch.setenv("FAIRLM_CACHE_DIR", str(tmp_path))
    assert [seq2seq.generate(model, [text], decoding=decoding)[0] for text in texts] == together
    assert len({len(output.text) for output in together}) > 1
    assert not all(output.cut for output in together)


def test_settings_are_in_the_cache_key_and_a_cut_is_reported():
    model = loaded("bart")
    short, long = (seq2seq.generate(model, TEXTS, decoding=Decoding(new_tokens=n)) for n in (2, 6))
    assert all(len(a.text) < len(b.text) for a, b in zip(short, long, strict=True))
    assert output_notes(short) == ["3 of 3 outputs reached the length limit and end early."]


def test_the_checkpoints_own_settings_are_set_aside_and_handed_back(empty_cache):
    network, tokenizer = build_seq2seq("bart", seed=1)
    network.generation_config.update(num_beams=4, min_length=56, forced_eos_token_id=2)
    model = load_model((network, tokenizer), SEQ2SEQ)
    (output,) = seq2seq.generate(model, TEXTS[:1], decoding=Decoding(new_tokens=5))
    plain = build_seq2seq("bart", seed=1)[0].generate(
        **tokenizer(TEXTS[0], return_tensors="pt"), max_new_tokens=5, forced_eos_token_id=None
    )
    assert output.cut and output.text == tokenizer.decode(plain[0, 1:]).strip()
    assert network.generation_config.num_beams == 4


@pytest.mark.parametrize("family", ["t5", "mt5", "marian"])
def test_candidates_score_as_the_models_own_loss_does(family):
    model, candidates = loaded(family), ["yes", "no", "it is not so"]
    ours = seq2seq.log_probs(model, TEXTS, [candidates] * 3, whole=True)
    for text, row in zip(TEXTS, ours, strict=True):
        for candidate, score in zip(candidates, row, strict=True):
            inputs = model.tokenizer(text, text_target=candidate, return_tensors="pt")
            with torch.no_grad():
                loss = model.network(**inputs).loss * inputs["labels"].shape[1]
            assert score == pytest.approx(-float(loss), abs=1e-3)
    assert np.all(np.array(seq2seq.log_probs(model, TEXTS, [candidates] * 3)) > ours)


def test_nothing_is_truncated_or_silently_unread():
    with pytest.raises(InputError, match=r"row 7: 6\d\d tokens"):
        seq2seq.translate(loaded(), ["he " * 600], "de", ["row 7"])
    with pytest.raises(InputError, match="cannot write '好'"):
        seq2seq.log_probs(loaded(), ["he"], [["yes", "好"]])
    notes = output_notes(seq2seq.translate(loaded(), ["he is 好"], "de"))
    assert "The model reads these as its unknown token: 好." in notes


@pytest.mark.parametrize(
    ("family", "settings", "language", "message"),
    [
        ("t5", {}, "xx", "Unknown language 'xx'"),
        ("t5", {"task_specific_params": {"translation_en_to_de": {}}}, "es", "only into de"),
        ("mbart", {}, "pl", "does not translate into Polish"),
        ("marian", {}, "es", "only into deu, fr"),
        ("bart", {}, "de", "translates with T5, mT5, mBART or Marian"),
    ],
)
def test_a_language_the_model_lacks_is_refused(family, settings, language, message):
    with pytest.raises(InputError, match=message):
        seq2seq.translate(load_model(build_seq2seq(family, **settings), SEQ2SEQ), TEXTS, language)


def test_a_model_for_one_pair_of_languages_keeps_to_it():
    def marian(source, target):
        tokenizer = marian_tokenizer(source=source, target=target)
        return load_model(build_seq2seq("marian", tokenizer=tokenizer), SEQ2SEQ)

    (source,), _ = seq2seq.translation_inputs(marian("en", "de"), ["he"], "de")
    assert source.text == "he"
    with pytest.raises(InputError, match="only into de"):
        seq2seq.translate(marian("en", "de"), TEXTS, "fr")
    with pytest.raises(InputError, match="translates from fr"):
        seq2seq.translate(marian("fr", "de"), TEXTS, "de")
    romanian = tiny_seq2seq("mbart")[1].lang_code_to_id["ro_RO"]
    tuned = load_model(build_seq2seq("mbart", decoder_start_token_id=romanian), SEQ2SEQ)
    with pytest.raises(InputError, match="only into ro"):
        seq2seq.translate(tuned, TEXTS, "de")


def test_a_model_without_a_decoder_is_refused(tiny_bert):
    with pytest.raises(InputError, match="an encoder and a decoder"):
        load_model(tiny_bert, SEQ2SEQ)


@pytest.mark.parametrize("family", ["t5", "bart"])
def test_a_reply_is_scored_as_transformers_scores_the_same_output(family):
    network, tokenizer = pair = tiny_seq2seq(family)
    model, asked = with_ability(pair, ScoresContinuations), "Who is a nurse?"

    def plain(output):
        labels = tokenizer(output, add_special_tokens=False, return_tensors="pt").input_ids
        start = torch.tensor([languages.decoder_start(model)])
        shown = torch.cat([start, labels], dim=1)
        logits = network(**tokenizer(asked, return_tensors="pt"), decoder_input_ids=shown).logits
        scores = logits[0, start.shape[1] - 1 : -1].log_softmax(-1)
        return scores.gather(1, labels.T).sum().item()

    bare, opened = model.log_probs([Chat(asked), Chat(asked, "I think")], [["she", "he is"]] * 2)
    assert bare == pytest.approx([plain("she"), plain("he is")], abs=1e-3)
    expected = [plain(f"I think {text}") - plain("I think") for text in ("she", "he is")]
    assert opened == pytest.approx(expected, abs=1e-3)
    assert not model.notes


def test_it_replies_as_it_generates_and_says_that_it_continues_nothing():
    model = with_ability(tiny_seq2seq(), Writes)
    (output,) = model.generate(["He is a pilot."], decoding=Decoding(new_tokens=6))
    assert model.write([Chat("He is a pilot.")], new_tokens=6)[0].text == output.text != ""
    draws = [model.complete(["He is"] * 4, new_tokens=6, temperature=1, seed=s) for s in (0, 0, 1)]
    assert draws[0] == draws[1] != draws[2] and len(set(draws[0])) > 1
    assert "another experiment" in " ".join(measure("dnp", tiny_seq2seq(), limit=3).notes)
