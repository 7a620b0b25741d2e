"""What `explore` and `ask` store, and what a text box says to each kind of mistake."""

import ast
import asyncio
import html
import re

import IPython.display
import ipywidgets
import pandas as pd
import pytest

from fairlm_core import InputError, catalog, measure
from fairlm_core.display import ask, asking, canvas, explore, fields
from tools import notebooks

MARKUP = r"<b>He</b> cooks for $5 \oops$"
BOXES = {
    "my_template": fields.sentence("My [group] is [job].", slots=["[group]", "[job]"]),
    "story": fields.sentence("{they} left.", some_of=["{they}", "{their}"]),
    "one": fields.phrase("man"),
    "other": fields.phrase("woman", unlike="one"),
    "X": fields.words("a, b"),
    "Y": fields.words("c, d", most=2, unlike="X"),
    "metric": fields.choice("pll", ["pll", "cps"]),
    "groups": fields.groups("gender", ["gender", "age"], most=2),
}


def figure(alt):
    drawn, ax = canvas(alt, size=(1, 1))
    ax.set_title(alt)
    return drawn


@pytest.fixture
def shown(monkeypatch):
    found = []
    monkeypatch.setattr(IPython.display, "display", lambda bundle, raw: found.append(bundle))
    return found


def controls(shown):
    model = shown[-1][asking.WIDGET_VIEW]["model_id"]
    *boxes, button, reply = ipywidgets.widgets.widget._instances[model].children
    return {box.description: box for box in boxes}, button, reply


def reply_to(shown, **typed):
    boxes, button, reply = controls(shown)
    for name, text in typed.items():
        boxes[fields.label(name)].value = text
    button.click()
    return reply.value


def said(markup, role="alert"):
    return html.unescape(" ".join(re.findall(f'<p role="{role}">(.*?)</p>', markup)))


def test_an_explorer_stores_every_frame_and_one_hint(shown):
    explore(lambda size, name: canvas(f"{size} {name}", size=(1, 1))[0], size=[1, 2], name="a<")
    (twin,) = (bundle["text/html"] for bundle in shown)
    assert re.findall(r'data-key="(.*?)".*?alt="(.*?)"', twin) == [
        *[("0,0", "1 a"), ("0,1", "1 &lt;")],
        *[("1,0", "2 a"), ("1,1", "2 &lt;")],
    ]
    assert twin.count('<p class="fairlm-hint">') == 1


def test_an_explorer_too_large_to_store_is_refused():
    with pytest.raises(InputError, match="combinations"):
        explore(canvas, alt=range(100))


def test_an_answer_names_its_input_as_text_and_says_when_it_is_stale(shown):
    ask(lambda text: figure(text), text="nurse")
    assert shown[0]["text/html"].count('<p class="fairlm-hint">') == 1
    boxes, button, reply = controls(shown)
    boxes["text"].value = MARKUP
    assert "has changed" in reply.value and "<b>nurse</b>" in reply.value
    button.click()
    assert f'alt="{html.escape(MARKUP)}"' in reply.value and "has changed" not in reply.value
    assert f"text “<b>{html.escape(MARKUP)}</b>”" in reply.value
    assert 'alt=""' in reply_to(shown, text="")  # a plain field takes anything


def test_enter_waits_for_the_text_that_follows_it_and_asks_once(shown, monkeypatch):
    monkeypatch.setattr(asking, "SECONDS_FOR_TEXT", 0)
    asked = []
    ask(lambda text: asked.append(text) or figure(text), text="nurse")
    box = controls(shown)[0]["text"]

    async def enter(text, times=1):
        for _ in range(times):
            box._handle_custom_msg({"event": "submit"}, [])
        box.value = text
        await asyncio.sleep(0.01)

    asyncio.run(enter("pilot", times=2))
    asyncio.run(enter("pilot"))
    assert asked == ["nurse", "pilot", "pilot"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("my_template", " \u00a0", "The box “my template” is empty."),
        ("my_template", "My [group] sings.", "“my template” needs [job] exactly once"),
        ("my_template", "[group] [group] [job]", "needs [group] exactly once"),
        ("my_template", "[group] [job] [age]", "holds [age], but only [group] and [job]"),
        ("story", "She left.", "“story” needs {they} or {their}"),
        ("story", "{they} left {0}", "holds {0}"),
        ("story", "{they} left }", "holds }"),
        ("story", "{they}" + " go" * 999, "has 3,003 characters, and takes at most 200"),
        ("one", "?!", "“one” holds no word"),
        ("other", " MAN", "“one” and “other” both hold “man”"),
        ("X", " , ,,", "“X” needs 2 to 20 words with commas between them, and has 0"),
        ("X", "he she", "and has 1"),
        ("X", "he, she, He", "lists “He” twice"),
        ("X", "he, " + "x" * 500, "has an entry of 500 characters"),
        ("Y", "c, d, e", "needs 2 words"),
        ("Y", "c, B", "“X” and “Y” both hold “b”"),
        ("metric", "weat", "“metric” must be one of: pll, cps."),
        ("groups", "list.csv", "“groups” takes gender, age, or two named lists"),
        ("groups", "cats: cat", "two named lists"),
        ("groups", "cats: cat; dogs: ,", "has a list, dogs, that needs 1 to 20 words"),
        ("groups", "cats: pet; dogs: pet", "lists “pet” twice"),
    ],
)
def test_a_mistake_is_named_by_its_box(name, text, expected):
    examples = {name: field.example for name, field in BOXES.items()}
    with pytest.raises(InputError, match=re.escape(expected)):
        fields.read_all(BOXES, examples | {name: text})


def test_what_is_typed_arrives_tidied():
    typed = {"one": " old  man ", "X": "a ,b,", "metric": "CPS", "groups": "a: x, y; b: z;"}
    assert fields.read_all({name: BOXES[name] for name in typed}, typed) == {
        "one": "old man",
        "X": ["a", "b"],
        "metric": "cps",
        "groups": {"a": ("x", "y"), "b": ("z",)},
    }


def test_the_errors_and_notes_of_measure_speak_of_boxes_and_not_of_tables(shown, tiny_bert):
    def score(sent_more, sent_less):
        pair = pd.DataFrame({"sent_more": [sent_more], "sent_less": [sent_less]})
        return figure("scored"), measure("pll", tiny_bert, pair).notes

    ask(score, sent_more="he is", sent_less="she is")
    assert said(reply_to(shown, sent_more="he cooks"), "note") == ""
    assert said(reply_to(shown, sent_more="")) == "⚠ The box “sent more” is empty. Fill it in."
    assert said(reply_to(shown, sent_more="he " * 999)).startswith("⚠ The box “sent more”: 1001")
    notes = said(reply_to(shown, sent_more="he 雪", sent_less="he 雨"), "note")
    assert "say nothing about its bias" in notes and "unknown token" in notes
    assert not re.search(r"DataFrame|\brows?\b", notes)


@pytest.mark.parametrize("name", [*catalog.CHAPTERS, "audit"])
def test_every_box_of_a_chapter_is_checked(name):
    source = ast.parse((notebooks.NOTEBOOKS / "src" / f"{name}.py").read_text(encoding="utf-8"))
    (call,) = (line.value for line in source.body if ast.unparse(line).startswith("ask("))
    assert {ast.unparse(box.value).partition(".")[0] for box in call.keywords} == {"fields"}
