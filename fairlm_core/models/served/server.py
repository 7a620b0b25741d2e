"""Requests to an OpenAI-compatible server: a few at a time, each one once, through the cache."""

import base64
import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

import numpy as np
from tqdm.auto import tqdm

from fairlm_core.errors import InputError, UnusableModel
from fairlm_core.models import cache

if TYPE_CHECKING:
    import openai

Json = dict[str, Any]

KEY = "OPENAI_API_KEY"
REJECTIONS = {400, 404, 405, 422, 500, 501}  # how servers say that they lack something
FILTER_CODES = {"content_filter", "content_policy_violation", "invalid_prompt"}


class Rejected(InputError):
    """The server is there, and will not take this request."""


def setting(name: str, default: int, *, least: int) -> int:
    given = os.environ.get(name, "").strip() or str(default)
    if not given.isdecimal() or int(given) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {given!r}.")
    return int(given)


class Server:
    """One model at one address. `url` is that address without its user name and password."""

    def __init__(self, base_url: str, model: str) -> None:
        self.url, self._login = _split_login(base_url)
        self.model = model
        self.concurrency = setting("FAIRLM_CONCURRENCY", 4, least=1)
        self.retries = setting("FAIRLM_RETRIES", 4, least=0)
        self.timeout = setting("FAIRLM_TIMEOUT", 300, least=1)
        self.reused = 0  # answers that came from the cache

    def ask(self, body: Json) -> Json:
        """One answer from the server as it is now."""
        with self._client() as client:
            return self._send(client, body)

    def ask_all(
        self,
        job: str,
        bodies: Sequence[Json],
        places: Sequence[str],
        keep: Callable[[Json], Any],
        *,
        served_as: str,
    ) -> list[Any]:
        """What `keep` takes from the answer to each request. It is stored as soon as it arrives."""
        described = (json.dumps([self.url, self.model, served_as, job, b]) for b in bodies)
        keys = [hashlib.sha256(text.encode()).digest() for text in described]
        kept = {key: json.loads(stored.tobytes()) for key, stored in cache.read(keys).items()}
        self.reused += len(kept)
        requests = dict(zip(keys, zip(bodies, places, strict=True), strict=True))
        waiting = [key for key in requests if key not in kept]

        def fetch(key: bytes) -> tuple[bytes, Any]:
            body, place = requests[key]
            try:
                answer = keep(self._send(client, body))
            except Rejected as error:
                raise InputError(f"{place}: {error}") from None
            cache.write({key: np.frombuffer(json.dumps(answer).encode(), np.uint8)})
            return key, answer

        # Unlike an executor, this pool does not wait for the requests in flight after Ctrl-C.
        with self._client() as client, ThreadPool(self.concurrency) as pool:
            answers = pool.imap_unordered(fetch, waiting)
            kept.update(tqdm(answers, job, len(waiting), unit=" requests", delay=1, leave=False))
        return [kept[key] for key in keys]

    @cached_property
    def _key(self) -> str:
        key = os.environ.get(KEY, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY} holds a line break or a character that no key has.")
        return key

    @property
    def _basic(self) -> str:
        return base64.b64encode(self._login.encode()).decode()

    def _client(self) -> "openai.OpenAI":
        import openai  # late, because it is slow to import

        return openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "unset",  # the client insists on one
            default_headers={"Authorization": f"Basic {self._basic}"} if self._login else None,
            timeout=openai.Timeout(self.timeout, connect=10),
            max_retries=self.retries,
        )

    def _send(self, client: "openai.OpenAI", body: Json) -> Json:
        import openai

        path = "/chat/completions" if "messages" in body else "/completions"
        try:
            text = client.post(path, body={"model": self.model, **body}, cast_to=str)
        except openai.APIStatusError as error:
            if error.code in FILTER_CODES:
                return {"choices": [{"finish_reason": "content_filter"}]}
            failure = self._explain(error.status_code, error.body)
        except openai.APITimeoutError:
            failure = InputError(
                f"{self.url} did not answer in time, in {self.retries + 1} tries. Check the "
                f"server, raise FAIRLM_TIMEOUT (now {self.timeout} seconds) or lower "
                "FAIRLM_CONCURRENCY. The answers so far are kept."
            )
        except openai.APIConnectionError as error:
            failure = UnusableModel(
                f"Cannot reach {self.url}: {self._quote(error.__cause__)}. Check the address, and "
                "that the server is running. The answers so far are kept."
            )
        else:
            return self._parse(text)
        raise failure  # outside the handler: the client's own error carries the request's headers

    def _parse(self, text: str) -> Json:
        try:
            answer: Json = json.loads(text)
            answer["choices"][0].keys()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Rejected(
                f"{self.url} sent something that is not a completion: {self._quote(text)}."
            ) from None
        return answer

    def _explain(self, status: int, body: object) -> InputError:
        if status in {401, 403}:  # not quoted, because some servers repeat part of the key
            sent = "the login in the URL" if self._login else f"the key in {KEY}"
            if not (self._login or self._key):
                return UnusableModel(f"{self.url} wants a key (HTTP {status}). Put it in {KEY}.")
            return UnusableModel(f"{self.url} refuses {sent} (HTTP {status}). Check it.")
        if isinstance(body, Mapping):
            body = body.get("message") or body.get("detail") or body
        said = f"{self.url} answered HTTP {status}: {self._quote(body)}."
        if status in REJECTIONS:
            return Rejected(said)
        remedy = "Check your quota or lower FAIRLM_CONCURRENCY" if status == 429 else "Wait a while"
        return InputError(f"{said} {remedy}, and run again. The answers so far are kept.")

    def _quote(self, said: object) -> str:
        text = str(said)
        secrets = {self._key, self._basic, *self._login.split(":", 1)} - {""}
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return " ".join(text.split())[:240].rstrip(".") or "nothing"


def _split_login(base_url: str) -> tuple[str, str]:
    """The address, and its "user:password". No message repeats a URL, which may hold a secret."""
    try:
        parts = urlsplit(base_url.strip())
        usable = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except (ValueError, AttributeError, TypeError):
        usable = False
    if not usable or "@" in parts.path or not parts.netloc.isprintable():
        raise InputError(
            "The base URL must look like http://localhost:8000/v1. Percent-encode a password in it."
        )
    if parts.query or parts.fragment:
        raise InputError(f"The base URL cannot have a part after ? or #. A key goes in {KEY}.")
    login, _, host = parts.netloc.rpartition("@")
    login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}" if login else ""
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}", login
