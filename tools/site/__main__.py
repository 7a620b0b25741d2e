"""python -m tools.site build | serve"""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import typer

BUILD = Path(__file__).resolve().parents[2] / "_build"

app = typer.Typer(add_completion=False)


@app.command()
def build() -> None:
    """Make _build/site from the book in _build/html."""
    from tools.site.assembly import assemble  # torch takes seconds to import

    assemble(BUILD / "html", BUILD / "site")


@app.command()
def serve(port: int = 8000) -> None:
    """Serve _build/site to this computer alone."""
    handler = partial(SimpleHTTPRequestHandler, directory=BUILD / "site")
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    except OSError as error:
        raise SystemExit(
            f"Cannot serve on port {port}: {error.strerror}. Choose another, as in "
            f"`python -m tools.site serve --port {port + 1}`."
        ) from error
    print(f"Open http://127.0.0.1:{server.server_port}/ and press Ctrl+C here to stop.", flush=True)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    app()
