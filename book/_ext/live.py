"""Give each text box a hint that suits a web page and, on some pages, the form of a live model.

The form stays hidden unless `tools.site` has added the models and the script.
"""

import re
import tomllib
from pathlib import Path
from typing import Any

import jinja2

LIVE = Path(__file__).resolve().parents[1] / "live"
BOXES = tomllib.loads((LIVE / "boxes.toml").read_text(encoding="utf-8"))
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(LIVE),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
HINT = re.compile(r'(<div class="fairlm-ask\b.*?)<p class="fairlm-hint\b.*?</p>', re.DOTALL)


def attach(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if not HINT.search(context.get("body", "")):
        return
    html = TEMPLATES.get_template("box.html").render(
        page=page,
        box=BOXES.get(page),
        run_a_chapter=context["pathto"]("book/setup") + "#run-a-chapter",
    )
    context["body"] = HINT.sub(lambda found: found[1] + html, context["body"])
    app.add_css_file("live.css")


def setup(app: Any) -> None:
    app.connect("html-page-context", attach)
