"""Turn cells into HTML that needs no script and no network, and in which no student's tag runs."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2
import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from fairlm_core.display.asking import WIDGET_VIEW
from tools.marking.records import Output, digest

PAGES = Path(__file__).with_name("pages")
PICTURES = ("image/png", "image/jpeg", "image/gif")
MATHML = """math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose
    msub msup msubsup munder mover munderover mtable mtr mtd"""
MATHML_ATTRIBUTES = """display displaystyle mathvariant stretchy fence form accent accentunder
    linethickness columnalign minsize maxsize lspace rspace movablelimits"""
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {*MATHML.split(), "tfoot"},
    attributes={
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        "mspace": {"width"},
        "*": {"colspan", "rowspan", *MATHML_ATTRIBUTES.split()},
    },
    url_schemes={"http", "https", "data"},
    attribute_filter=lambda _, name, value: value if _may_point_at(name, value) else None,
)
COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
LONGEST_OUTPUT = 20_000  # characters


def page(template: str, **values: object) -> str:
    return _templates().get_template(template).render(**values)


def prose(text: str, attachments: dict[str, Any] | None = None, *, tags: bool = False) -> Markup:
    """Markdown with maths. Unless `tags` is set, <mask> and <script> are words like any other."""
    return Markup(CLEANER.clean(_markdown(tags).render(text, {"attachments": attachments or {}})))


def without_heading(question: str) -> str:
    return re.sub(r"\A#+ .*", "", question).strip()


def code(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(cssclass="code")))


def output(found: Output) -> Markup:
    """An error is shown without its traceback, which may quote a hidden check."""
    kind, data = found.get("output_type"), found.get("data")
    data = data if isinstance(data, dict) else {}
    if kind == "error":
        return _plain(f"{found.get('ename')}: {found.get('evalue')}", "error")
    if kind == "stream":
        return _plain(str(found.get("text"))) if found.get("name") == "stdout" else Markup()
    if WIDGET_VIEW in data and "text/html" not in data:  # such as a progress bar
        return Markup()
    if address := _picture(data):
        return Markup('<img src="{}" alt="{}">').format(address, data.get("text/plain", "A figure"))
    if "text/html" in data:
        return Markup('<div class="shown">{}</div>').format(
            Markup(CLEANER.clean(str(data["text/html"])))
        )
    if "text/markdown" in data:
        return prose(str(data["text/markdown"]))
    return _plain(str(data.get("text/plain", "")))


def fenced(text: str, language: str = "text") -> str:
    """Text that stays as it is inside Markdown."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _plain(text: str, kind: str = "") -> Markup:
    text = COLOURS.sub("", text)
    text = text[:LONGEST_OUTPUT] + " […]" * (len(text) > LONGEST_OUTPUT)
    return Markup('<pre class="output {}">{}</pre>').format(kind, text) if text else Markup()


def _picture(bundle: object) -> str:
    kinds = [kind for kind in PICTURES if isinstance(bundle, dict) and kind in bundle]
    if not kinds or not isinstance(bundle, dict):
        return ""
    return f"data:{kinds[0]};base64,{''.join(str(bundle[kinds[0]]).split())}"


def _may_point_at(attribute: str, address: str) -> bool:
    allowed = {"src": ("data:image/",), "href": ("http://", "https://")}
    return attribute not in allowed or address.startswith(allowed[attribute])


def _image(_: object, tokens: Sequence[Token], place: int, __: object, env: dict[str, Any]) -> str:
    """A picture that was pasted into the cell. Any other is named, and not fetched."""
    name = unquote(str(tokens[place].attrs["src"]))
    address = _picture(env["attachments"].get(name.removeprefix("attachment:")))
    address = address or (name if name.startswith("data:image/") else "")
    if not address:
        return f"[picture: {escape(tokens[place].content)} {escape(name)}]"
    return f'<img src="{escape(address)}" alt="{escape(tokens[place].content)}">'


def _formula(latex: str, options: dict[str, Any]) -> str:
    display = "block" if options["display_mode"] else "inline"
    try:
        mathml = str(convert(latex, display=display))
        if set(re.findall(r"</?(\w*)", mathml)) <= set(MATHML.split()):
            return mathml
    except Exception:  # latex2mathml raises many kinds for what it cannot read
        pass
    return f"<code>${escape(latex)}$</code>"


@cache
def _markdown(tags: bool) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": tags}).enable(["table", "strikethrough"])
    # With these settings, "$5 and $10" is not a formula.
    markdown.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
        renderer=_formula,
    )
    markdown.add_render_rule("image", _image)
    return markdown


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGES),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"prose": prose, "code": code, "output": output, "fenced": fenced}
    templates.filters |= {"digest": digest, "g": lambda n: "–" if n is None else f"{n:g}"}
    templates.filters["without_heading"] = without_heading
    colours = HtmlFormatter().get_token_style_defs(".code")
    templates.globals["code_colours"] = Markup("\n".join(colours))
    return templates
