"""Text boxes whose contents a function answers with a figure."""

import asyncio
import html
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from fairlm_core.display.fields import Field, complaint, label, read_all, reworded
from fairlm_core.display.style import image_tag
from fairlm_core.display.twins import RUN_ALL, display_twin, hint

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
LONGEST_QUOTE = 400
# The browser reports Enter first, and the text that it commits a moment later.
SECONDS_FOR_TEXT = 0.2

# A saved widget dies with its kernel, and JupyterLab then prints "model not found" in its place.
# So the twin is an output of its own, and these rules show whichever of the two is of use.
# `#output-area` is Colab's.
ALIVE = ".fairlm-live:not(.jupyter-widgets-disconnected)"
STYLE = (
    f"<style>:is(.jp-OutputArea, #output-area):has({ALIVE}) .fairlm-ask,"
    f".jp-OutputArea-child:has(.fairlm-ask) + * > .jp-OutputArea-output.lm-Panel:not(:has({ALIVE}))"
    "{ display: none }"
    ".fairlm-live img { max-width: 100% }"
    ".fairlm-live p { line-height: 1.5; margin: 0.5em 0; overflow-wrap: anywhere }</style>"
)


Answer = Callable[..., Figure | tuple[Figure, Sequence[str]]]


def ask(answer: Answer, **fields: str | Field) -> None:
    """Show a text box for each field, and the figure `answer(**texts)` when the reader submits.

    A field is its first text, or comes from `display.fields` and checks what is typed. `answer`
    may return a result's notes after the figure; those that the first texts did not raise are shown
    under it. Typing needs a kernel: without one, the first answer is shown, with a hint.
    """
    from IPython.display import display

    examples = {name: f.example if isinstance(f, Field) else f for name, f in fields.items()}

    def answered(texts: dict[str, str]) -> tuple[Figure, Sequence[str]]:
        found = answer(**read_all(fields, texts))
        return found if isinstance(found, tuple) else (found, ())

    def reply_to(texts: dict[str, str]) -> str:
        # Two dollar signs in a label would be read as a formula.
        style: Any = {"text.parse_math": False} if "$" in "".join(texts.values()) else {}
        try:
            with mpl.rc_context(style):
                figure, notes = answered(texts)
                markup = image_tag(figure)
        except Exception as error:  # raised in a callback, it would go to a log nobody sees
            return f'<p role="alert">⚠ {html.escape(complaint(error, texts))}</p>'
        news = (reworded(note, texts) for note in notes if note not in usual_notes)
        return markup + "".join(f'<p role="note">Note: {html.escape(n)}</p>' for n in news)

    first, usual_notes = answered(examples)
    picture = image_tag(first)
    shown = "".join(
        f"<div><b>{html.escape(label(name))}:</b> {html.escape(text)}</div>"
        for name, text in examples.items()
    )
    advice = hint(f"To type your own, {RUN_ALL}")
    display_twin(f'<div class="fairlm-ask">{advice}{shown}{picture}{STYLE}</div>', first)

    form = _Form(reply_to, examples, picture)
    view = {"model_id": form.widget.model_id, "version_major": 2, "version_minor": 0}
    display({WIDGET_VIEW: view, "text/plain": ""}, raw=True)


class _Form:
    """The live boxes, and under them a reply that says which texts it is for."""

    def __init__(
        self, reply_to: Callable[[dict[str, str]], str], texts: dict[str, str], reply: str
    ) -> None:
        import ipywidgets as widgets

        self.reply_to, self.answered, self.reply = reply_to, texts, reply
        self.waiting: asyncio.TimerHandle | None = None
        self.boxes = {
            name: widgets.Text(
                text,
                description=label(name),
                continuous_update=False,
                style={"description_width": "12em"},
                layout={"width": "52em", "max_width": "95%"},
            )
            for name, text in texts.items()
        }
        for box in self.boxes.values():
            box.on_msg(self._entered)
            box.observe(self._show, "value")
        button = widgets.Button(description="Ask the model", button_style="primary")
        button.on_click(self._submit)
        self.output = widgets.HTML()
        self.widget = widgets.VBox([*self.boxes.values(), button, self.output])
        self.widget.add_class("fairlm-live").add_class("mathjax_ignore")
        self._show()

    def _texts(self) -> dict[str, str]:
        return {name: box.value for name, box in self.boxes.items()}

    def _entered(self, _: object, message: dict[str, Any], __: object) -> None:
        if message.get("event") == "submit":
            self._wait()
            self.waiting = asyncio.get_running_loop().call_later(SECONDS_FOR_TEXT, self._submit)

    def _wait(self) -> None:
        if self.waiting:
            self.waiting.cancel()
        self.waiting = None
        self.output.value = '<p role="status">Working…</p>'

    def _submit(self, _: object = None) -> None:
        self._wait()
        self.answered = self._texts()
        self.reply = self.reply_to(self.answered)
        self._show()

    def _show(self, _: object = None) -> None:
        if self.waiting:
            return
        quoted = " · ".join(
            f"{html.escape(label(name))} “<b>{html.escape(_shortened(text))}</b>”"
            for name, text in self.answered.items()
        )
        markup = f"<p>For {quoted}</p>{self.reply}"
        if self._texts() != self.answered:
            changed = '<p role="status"><b>The text has changed.</b> Press Enter to ask again.</p>'
            markup = f'{changed}<div style="opacity:0.4">{markup}</div>'
        self.output.value = markup


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"
