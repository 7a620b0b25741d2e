"""Open the book's start page in JupyterLab. Any options go to JupyterLab.

python -m tools.lab [--port=8889] [--no-browser]
"""

import os
import sys
from pathlib import Path

from jupyterlab.labapp import LabApp

from tools.lab import own_work, start_page
from tools.lab.contents import ROOT

HERE = Path(__file__).resolve().parent
OPTIONS = {
    "ServerApp.root_dir": ROOT,  # chapters link to pages outside their folder
    "ServerApp.contents_manager_class": "tools.lab.server.BookFiles",
    "ServerApp.jpserver_extensions": "jupyterlab_jupytext=False",  # it takes pages for notebooks
    "LabApp.default_url": f"/lab/tree/{start_page.NAME}",
    "LabApp.app_settings_dir": HERE / "settings",
    # These three would each call a server on the internet.
    "LabApp.news_url": None,
    "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "LabApp.extension_manager": "readonly",
}


def main() -> None:
    outdated = own_work.hand_out(ROOT)
    (ROOT / start_page.NAME).write_text(start_page.text(outdated), encoding="utf-8")
    os.environ["PYTHONSTARTUP"] = str(HERE / "kernel_start.py")
    options = [f"--{key}={value}" for key, value in OPTIONS.items()]
    LabApp.launch_instance([*options, *sys.argv[1:]])  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    main()
