"""What JupyterLab's server does differently for the book's own files."""

import asyncio
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from tornado.web import HTTPError

from tools.lab import contents, own_work, pages


class BookFiles(AsyncLargeFileManager):
    async def get(self, path: str, *arguments: Any, **options: Any) -> Any:
        """A page comes as plain Markdown, which must never be saved over its source."""
        model = await super().get(path, *arguments, **options)  # type: ignore[no-untyped-call]
        if pages.is_page(model["path"]):
            model["writable"] = False
            if model["format"] == "text":
                model["content"] = await asyncio.to_thread(pages.plain, model["path"])
        elif model["type"] == "notebook" and model["content"] and model["path"] in contents.files():
            own_work.link_to_copies(model["content"])
        return model

    async def save(self, model: Any, path: str = "") -> Any:
        if pages.is_page(path.strip("/")):
            raise HTTPError(403, f"{path} is shown here for reading. Change it in another editor.")
        return await super().save(model, path)  # type: ignore[no-untyped-call]

    def mark_trusted_cells(self, nb: Any, path: str = "") -> None:
        """Whoever runs the book's code trusts its chapters, whose sliders then need no run."""
        if path.strip("/") in contents.files():
            self.notary.mark_cells(nb, True)
        else:
            super().mark_trusted_cells(nb, path)  # type: ignore[no-untyped-call]
