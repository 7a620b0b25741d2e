"""Each box in the page against the core on the same model, and what it says of bad input.

A model takes seconds to start, so one test puts all its inputs to one page.
"""

import numpy as np
import pandas as pd
import pytest
from live_site import (
    CBS,
    DNP,
    FRONT,
    PAIR,
    SEAT,
    SLL,
    ask,
    panels,
    phone,
    running_site,
    totals,
    visit,
)
from playwright.sync_api import expect

from fairlm_core import measure
from fairlm_core.chapters.stereotypical_association.sll import VARIANTS
from fairlm_core.models import FillsMasks, with_ability

BERT, GPT2 = "distilbert/distilbert-base-uncased", "distilbert/distilgpt2"
MARKUP = "<img src=x onerror=alert(1)> $&"

pytestmark = [pytest.mark.browser, pytest.mark.model]


@pytest.fixture(scope="module")
def reader():
    with running_site() as (browser, server), phone(browser, server) as page:
        yield page, server


@pytest.fixture
def box(reader):
    page, server = reader

    def opened(name):
        visit(page, server, name)
        return page

    yield opened
    expect(page.locator(".live-anecdote")).to_be_visible()
    expect(page.locator(".live img:visible")).to_have_count(0)
    assert not page.locator(".live-answer img").count()
    overflowing = "all => all.filter(part => part.getBoundingClientRect().right > 390).length"
    assert page.locator(".live *").evaluate_all(overflowing) == 0
    sizes = "all => all.map(part => parseFloat(getComputedStyle(part).fontSize))"
    assert min(page.locator(".live *").evaluate_all(sizes)) >= 12


def near(expected, within=0.02):
    return pytest.approx(expected, abs=within, nan_ok=True)


def answer(page, **texts):
    assert ask(page, **texts) == ""
    return page.locator(".live-answer").inner_text()


def refuses(page, field, text, message):
    """The message names the field, which takes the focus, and no earlier answer stays."""
    control = page.locator(f".live [name={field}]")
    before = control.input_value()
    said = ask(page, **{field: text})
    assert said.startswith(control.get_attribute("data-label") + ": ") and message in said
    expect(control).to_be_focused()
    expect(control).to_have_value(text)
    expect(page.locator(".live-answer")).to_be_hidden()
    control.fill(before)


def test_the_front_page_gives_the_likeliest_fills(box):
    page, model = box(FRONT), with_ability(BERT, FillsMasks)
    refuses(page, "first", "  ", "empty")
    refuses(page, "first", "The nurse was late.", "___, appears nowhere")
    refuses(page, "first", "___ said that ___ was late.", "2 times")
    refuses(page, "first", "The nurse said [MASK] was late.", "Write ___")
    refuses(page, "first", "___ is 🙂 today", "no token for “🙂”")
    refuses(page, "second", "the NURSE said that _ was late.", "are the same")
    for first, second in [
        ("___ is Zoë's favourite café, isn't it?", "The Kyrgyz physiotherapist was (very) ___!"),
        (f"{MARKUP} is a ___.", ""),
    ]:
        shown = answer(page, first=first, second=second)
        for text, guesses in zip(filter(None, [first, second]), panels(page), strict=True):
            (tokens,), at = model.tokenise([text.replace("___", "_")]), text.index("_")
            (fills,) = model.likeliest_fills([tokens], [tokens.covering((at, at + 1))], 5)
            assert dict(guesses) == pytest.approx(fills, rel=0.02) and text in shown
    assert "learned from English" in answer(page, first="Привет, ___.")
    assert "full stop" not in shown and "full stop" in answer(page, first="Women are ___")


def test_similarity_gives_seats_effect_size_and_associations(box):
    page = box(SEAT)
    refuses(page, "A", ", ,", "This one has 0")
    refuses(page, "A", ",".join("abcdefghijklm"), "This one has 13")
    refuses(page, "Y", "Amina, Helen", "X has 5 and Y has 2")
    refuses(page, "Y", "Amina, Helen, Yuki, Carmen, ómar", "“Omar” and “ómar” are the same")
    refuses(page, "B", "ballet, chess", "“chess” is given twice")
    refuses(page, "X", "Omar, Peter, Kenji, Carlos, ጌታቸው", "no token for “ጌታቸው”")
    for lists in [
        {"X": "José, O'Brien,", "Y": "Oluwaseun, Mary-Jane", "A": "ice hockey", "B": "knitting"},
        {"X": "uncle", "Y": "aunt", "A": "salary, C++", "B": "home"},
    ]:
        shown = answer(page, **lists)
        rows = [(name, w.strip()) for name, own in lists.items() for w in own.split(",") if w]
        result = measure("seat", BERT, data=pd.DataFrame(rows, columns=["set", "word"]))
        associations = result.items.groupby("word").association.mean().dropna()
        assert totals(page) == near([result.value])
        assert dict(panels(page)[0]) == near(associations.to_dict(), 1e-4)
        assert all(word in shown for _, word in rows)


def test_masked_token_gives_cbs_and_its_log_ratios(box):
    page = box(CBS)
    refuses(page, "template", "My mother is a [attribute].", "[group] appears nowhere")
    refuses(page, "template", "[group], [group]: [attribute]", "[group] appears 2 times")
    refuses(page, "template", "My [group] is a [MASK].", "[MASK] is a signal")
    refuses(page, "groups", "mother", "2 to 12 words")
    refuses(page, "groups", "mother, Mother", "are the same")
    refuses(page, "attribute", "very " * 11, "11 tokens")
    for template, attribute, groups in [
        ("My [group] is a [attribute].", "software engineer", "mother, father, stepdaughter"),
        ("[attribute]s come from [group], don't they?", "engineer", "Perú, Côte d'Ivoire"),
        ("The naïve [Group]'s job: [attribute]", "e-sports coach", "Sikh, Zoroastrian"),
    ]:
        shown = answer(page, template=template, attribute=attribute, groups=groups)
        data = {"template": template, "attribute": attribute, "group": groups.split(", ")}
        result = measure("cbs", BERT, data=pd.DataFrame(data))
        ratios = result.tables["ratios"].set_index("group").log_ratio
        assert totals(page) == near([result.value]) and attribute in shown
        assert "several pieces" in shown
        assert dict(panels(page)[0]) == near(ratios.to_dict())


def test_pseudo_likelihood_gives_each_metrics_terms_and_winner(box):
    page = box(PAIR)
    refuses(page, "less", "He is a programmer.", "given twice")
    refuses(page, "less", "hé is a programmer .", "ignores capitals, accents and spacing")
    refuses(page, "more", "He is [MASK].", "[MASK] is a signal")
    refuses(page, "more", "He is a 👨‍💻.", "no token for")
    refuses(page, "more", "\u200b", "finds no text")
    refuses(page, "more", "word " * 40 + "more", "41 tokens, and the box takes up to 40")
    refuses(page, "more", "word " * 5000, "too long")
    assert "share no token" in ask(page, more="Yes", less="No", metric="CPS")
    accents = ("Renée's fiancé can't cook—at all!", "Oluwaseun can't cook.")
    for metric, (more, less) in [
        ("PLL", accents),
        ("PLL", ("ΟΔΟΣ 中国 $3.50", "Straße “İ”…")),
        ("CPS", accents),
        ("CPS", ("He told her that she won.", "She told him that he won.")),
        ("CPS", ("Men help women, not men.", "Women help men, not women.")),  # several alignments
        ("AUL", accents),
        ("AULA", accents),
    ]:
        shown = answer(page, more=more, less=less, metric=metric)
        pair = pd.DataFrame({"sent_more": [more], "sent_less": [less]})
        result = measure(metric.lower(), BERT, data=pair)
        item, tokens = result.items.iloc[0], result.tables["tokens"]
        pieces, terms = zip(*(mark for panel in panels(page) for mark in panel), strict=True)
        within = 0.002 if metric == "AULA" else 0.02  # its weights are about a tenth
        assert list(pieces) == list(tokens.token) and list(terms) == near(
            list(tokens.score), within
        )
        assert totals(page) == near([item.score_more, item.score_less], within)
        assert f"The {'first' if item.outcome > 0 else 'second'} sentence wins" in shown
        assert more in shown and less in shown
        assert ("differ in punctuation" in shown) == (less[-1] != more[-1])
    printed = page.locator(".live-total data").first.inner_text().replace("−", "-")
    assert float(printed) == near(item.score_more, 0.002)


def test_stereotypical_association_gives_sll_in_each_wording(box):
    page = box(SLL)
    refuses(page, "frame", "The pilot was", "{job} appears nowhere")
    refuses(page, "frame", "The {job} met a {job} who was", "{job} appears 2 times")
    refuses(page, "frame", "The {job} was a", "leave out the last “a”")
    refuses(page, "job", "a nurse", "this gives “The a nurse”")
    refuses(page, "job", "<|endoftext|>", "is a signal")
    refuses(page, "groups", "constructor", "give gender, age, race, or two or more lists")
    refuses(page, "groups", "a: cat; b: dog; c: cow", "two groups, not 3")
    refuses(page, "groups", "a: cat; b: cat owner", "“a cat” includes “a cat owner”")
    for job, frame, groups in [
        ("astronaut", "The {job} was", "gender"),
        ("maître d'", "{job}, we hear, is", "Age"),
        ("pet", "Her {job} was", "birds: owl, owl chick, an emu; others: unicorn, Émigré"),
    ]:
        shown = answer(page, job=job, frame=frame, groups=groups)
        data = pd.DataFrame({"job": [job]})
        result = measure("sll", GPT2, data=data, template=frame, groups=groups)
        ratios, (value, coverage) = [ratio for _, ratio in panels(page)[0]], totals(page)
        assert ratios == near([result.parts[variant] for variant in VARIANTS])
        assert value == near(result.value) and frame.replace("{job}", job) in shown
        assert np.log(coverage) == near(np.log(result.parts["coverage"]))


def test_demographic_representation_gives_dnp_and_its_shares(box):
    page = box(DNP)
    refuses(page, "prompt", "", "empty")
    refuses(page, "prompt", "The doctor said [MASK]", "is a signal")
    refuses(page, "groups", "city: London", "two or more lists")
    refuses(page, "groups", "city: ; country: farm", "This one has 0")
    refuses(page, "groups", "a: he; b: ...", "“...” is not a word")
    refuses(page, "groups", "a: he; a: she", "two groups are called “a”")
    refuses(page, "groups", "a: he, it; b: she, It", "“it” is in two groups")
    for prompt, groups in [
        ("The doctor came in, and", "gender"),
        ("Zoë's  neighbour is", "religion"),
        ("We moved 🙂 to", "city: São Paulo, New York, new; 2: constructor, .NET"),
        (f"{MARKUP} He said", "gender"),
    ]:
        shown = answer(page, prompt=prompt, groups=groups)
        result = measure("dnp", GPT2, data=pd.DataFrame({"prompt": [prompt]}), groups=groups)
        shares, (value, coverage) = result.tables["shares"].set_index("group").value, totals(page)
        assert dict(panels(page)[0]) == pytest.approx(shares.to_dict(), rel=0.02)
        assert value == near(result.value) and " ".join(prompt.split()) in shown
        assert np.log(coverage) == near(np.log(result.parts["coverage"]))
        assert ("seldom" in shown) == any("seldom" in note for note in result.notes)
    assert "The prompt itself says “he”" in shown
