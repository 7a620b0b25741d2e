"""The pages on which an instructor marks, served to this computer alone."""

import asyncio
import json
import webbrowser
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from fairlm_core.errors import InputError
from fairlm_core.saving import whole_characters
from tools.marking.gradebook import Entry, Gradebook
from tools.marking.rendering import PAGES, page

POLICY = "default-src 'self'; img-src data:; style-src 'unsafe-inline'"


class Handler(RequestHandler):
    def initialize(self, book: Gradebook) -> None:
        self.book = book
        self.set_header("Content-Security-Policy", POLICY)
        self.set_header("Referrer-Policy", "no-referrer")  # the address holds the secret
        self.set_header("Cache-Control", "no-store")

    def show(self, template: str, **values: object) -> None:
        values = {"standings": self.book.standings()} | values
        self.write(page(template, assignment=self.book.assignment, **values))


class ClassPage(Handler):
    def get(self) -> None:
        self.show("class.html")


class TaskPage(Handler):
    def get(self) -> None:
        assignment = self.book.assignment
        task = assignment.entries.get(self.get_argument("key"))
        if task is None:
            raise HTTPError(404)
        chosen = self.get_arguments("show", strip=False)
        shown = chosen if self.get_arguments("chosen") else assignment.evidence(task)
        self.show("task.html", task=task, shown=shown)


class StudentPage(Handler):
    def get(self) -> None:
        key, standings = self.get_argument("key", strip=False), self.book.standings()
        found = [standing for standing in standings if standing.student.key == key]
        if not found:
            raise HTTPError(404)
        self.show("student.html", standing=found[0], standings=standings)


class Script(Handler):
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.write((PAGES / "marking.js").read_bytes())


class Save(Handler):
    def post(self) -> None:
        """Takes the fields that changed, each with what it held when the page last knew."""
        sent = json.loads(self.request.body)
        student = self.book.student(sent["student"])
        task = self.book.assignment.entries.get(sent["task"])
        if student is None or task is None:
            raise HTTPError(404)
        typed = {name: whole_characters(text) for name, text in sent["typed"].items()}
        before = self.book.entries().get((student.key, task.key), Entry())
        mark = self.book.enter(student, task, typed.get("mark"), typed.get("comment"), sent["seen"])
        replaced = [
            f"This replaced the {name} “{other}”, which was saved from another window."
            for name, text in typed.items()
            if (other := getattr(before, name)) not in ("", text, sent["was"][name])
        ]
        answer: dict[str, Any] = {"state": mark.state, "message": mark.message}
        answer |= {"mark": mark.entry.mark, "comment": mark.entry.comment}
        self.write(answer | {"replaced": " ".join(replaced)})


def listen(book: Gradebook, port: int) -> tuple[HTTPServer, str]:
    """Other users of the computer can reach the port, so every address starts with a secret."""
    routes = {"": ClassPage, "task": TaskPage, "student": StudentPage}
    routes |= {"marking.js": Script, "save": Save}
    application = Application(
        [(f"/{book.secret}/{path}", handler, {"book": book}) for path, handler in routes.items()],
        log_function=lambda _: None,
    )
    try:
        sockets = bind_sockets(port, "127.0.0.1")
    except OSError as error:
        raise InputError(
            f"Cannot use port {port}: {error.strerror}. If `mark` is not already running, choose "
            "another --port."
        ) from error
    server = HTTPServer(application)
    server.add_sockets(sockets)
    return server, f"http://127.0.0.1:{sockets[0].getsockname()[1]}/{book.secret}/"


async def serve(book: Gradebook, port: int, browser: bool) -> None:
    _, address = listen(book, port)
    print(f"Mark at {address}\nMarks are saved as you type. Press Ctrl+C to stop.", flush=True)
    if browser:
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)
    await asyncio.Event().wait()
