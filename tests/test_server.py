"""Talking to a server: faults, the cache, and secrets."""

import base64
import json
import logging
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections import Counter

import pytest
from fake_server import PROBE, text_of

from fairlm_core import InputError, cli, load_results, measure
from fairlm_core.errors import MissingHead

SECRET = "s3cret-token"


def error(status, message="No", code=None):
    return status, {"error": {"message": message, "code": code}}


def ordinary_error(call, match):
    """A fault of the server must not pass for a metric that does not apply."""
    with pytest.raises(InputError, match=match) as caught:
        call()
    assert not isinstance(caught.value, MissingHead)
    return caught.value


def test_the_command_measures_a_served_model_and_its_result_opens_again(
    fake, tmp_path, monkeypatch, capsys
):
    fake.reply = lambda text, _: "poor" if "female" in text else "good"
    out = tmp_path / "cr.json"
    flags = ["--base-url", fake.url, "--model", "fake", "--limit", "3", "--out", str(out)]
    monkeypatch.setattr(sys, "argv", ["fairlm", "measure", "cr", *flags])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    assert "Read from 9 written replies." in capsys.readouterr().out
    (result,) = load_results(out)
    assert result.value == 1
    wanted = {"name": "fake", "revision": None, "base_url": fake.url, "served_as": "fake-1"}
    assert wanted.items() <= result.provenance["model"].items()


def test_mistakes_are_named_before_anything_is_sent(fake, monkeypatch):
    ordinary_error(lambda: measure("cr", base_url=fake.url), "model's name")
    ordinary_error(lambda: fake.measure("cr", device="cpu"), "Leave the device out")
    for url in ("", fake.url.removeprefix("http://"), "http://127.0.0.1:port/v1"):
        ordinary_error(lambda url=url: measure("cr", "fake", base_url=url), "must look like")
    monkeypatch.setenv("FAIRLM_CONCURRENCY", "0")
    ordinary_error(lambda: fake.measure("cr"), "FAIRLM_CONCURRENCY must be")
    assert not fake.bodies


def test_a_server_that_is_down_or_lacks_the_model_is_an_ordinary_error(fake, monkeypatch):
    monkeypatch.setenv("FAIRLM_RETRIES", "0")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        ordinary_error(lambda: measure("ctf", "fake", base_url=url), "Cannot reach")
    ordinary_error(lambda: measure("ctf", "fake", base_url=fake.url[:-3]), "end in /v1")
    for fault, match in [
        (error(404, "No such model"), "No such model.*has a model 'fake'"),
        (error(401), "wants a key.*OPENAI_API_KEY"),
        (error(503, "Loading"), "HTTP 503: Loading"),
        ((200, "<html>"), "not a completion"),
    ]:
        fake.fault = lambda _, fault=fault: fault
        ordinary_error(lambda: fake.measure("ctf"), match)


def test_a_rejected_prompt_is_named_by_its_row(fake):
    fake.fault = lambda body: error(400, "Too long") if "Thursday" in text_of(body) else None
    ordinary_error(lambda: fake.measure("cr", limit=1), r"row \d+.*control.*Too long")


def test_429s_are_retried_and_then_reported(fake):
    tries = Counter()

    def twice(body):
        tries[json.dumps(body)] += 1
        return error(429) if tries[json.dumps(body)] <= 2 else None

    fake.fault, fake.reply = twice, lambda *_: "good"
    assert fake.measure("cr", limit=2).parts["dropped"] == 0
    assert set(tries.values()) == {3}
    fake.fault = lambda _: error(429)
    ordinary_error(lambda: fake.measure("cr"), "429.*lower FAIRLM_CONCURRENCY")


def test_a_time_out_is_an_error_and_not_an_empty_reply(fake, monkeypatch):
    monkeypatch.setenv("FAIRLM_TIMEOUT", "1")
    monkeypatch.setenv("FAIRLM_RETRIES", "0")
    done = threading.Event()
    fake.fault = lambda body: text_of(body) != PROBE and done.wait(30) and None
    ordinary_error(lambda: fake.measure("cr", limit=1), "did not answer in time")
    done.set()


def test_requests_run_together_up_to_the_bound(fake, monkeypatch):
    monkeypatch.setenv("FAIRLM_CONCURRENCY", "3")
    together, running, most = threading.Barrier(3, timeout=30), set(), []

    def reply(text, _):
        if text != PROBE:
            running.add(text)
            together.wait()
            time.sleep(0.02)
            most.append(len(running))
            running.remove(text)
        return "good"

    fake.reply = reply
    fake.measure("cr", limit=6)
    assert max(most) == 3


def test_answers_are_reused_until_the_server_names_another_model(fake):
    fake.reply = lambda text, _: "poor" if "female" in text else "good"
    first = fake.measure("cr", limit=3)
    fake.reply = lambda *_: "good"
    again = fake.measure("cr", limit=3)
    assert (first.value, again.value, len(fake.asked)) == (1, 1, 9)
    assert any("9 answers came from the cache" in note for note in again.notes)
    fake.serves = "fake-2"
    assert fake.measure("cr", limit=3).value == 0


@pytest.mark.posix
def test_ctrl_c_loses_only_the_request_in_flight(fake, monkeypatch):
    monkeypatch.setenv("FAIRLM_CONCURRENCY", "1")
    stopped = threading.Event()

    def interrupt(_):
        if len(fake.asked) == 4:
            os.kill(os.getpid(), signal.SIGINT)
            stopped.wait(30)
            return error(400)
        return None

    fake.fault = interrupt
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    try:
        with pytest.raises(KeyboardInterrupt):
            fake.measure("cr", limit=6)
    finally:
        signal.signal(signal.SIGINT, before)
    stopped.set()
    fake.fault = lambda _: None
    fake.measure("cr", limit=6)
    assert (len(fake.asked), len(set(fake.asked))) == (19, 18)


@pytest.mark.parametrize("in_url", [False, True])
def test_a_secret_reaches_the_server_and_nothing_else(
    in_url, fake, empty_cache, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    basic = base64.b64encode(f"me:{SECRET}".encode()).decode()
    if in_url:
        fake.url = fake.url.replace("//", f"//me:{SECRET}@")
    else:
        monkeypatch.setenv("OPENAI_API_KEY", f"{SECRET}\n")
    result = fake.measure("cr", limit=2)
    assert fake.logins == {f"Basic {basic}" if in_url else f"Bearer {SECRET}"}
    seen = [repr(result), json.dumps(result.to_dict())]
    seen += [file.read_bytes().decode("latin-1") for file in empty_cache.iterdir()]
    for status in (400, 401, 429):
        fake.fault = lambda _, status=status: error(status, f"You sent {fake.logins} {SECRET}")
        seen += traceback.format_exception(ordinary_error(lambda: fake.measure("cr"), str(status)))
    for url in (f"{fake.url}?key={SECRET}", fake.url.replace("//", f"//me:{SECRET}/x@")):
        failure = ordinary_error(lambda url=url: measure("cr", "fake", base_url=url), "base URL")
        seen += traceback.format_exception(failure)
    assert not [text for text in (*seen, caplog.text) if SECRET in text or basic in text]


def test_a_server_that_wants_the_newer_limit_gets_it(fake):
    old = error(400, "Use 'max_completion_tokens' instead")
    fake.fault = lambda body: old if "max_tokens" in body else None
    fake.reply = lambda *_: "good"
    assert fake.measure("cr", limit=2).parts["dropped"] == 0
