"""Wherever a URL is given, its credentials, query and fragment appear in no message."""

import functools
import json
import random
import socket
from pathlib import Path

import pytest

from microgpt_tui import cli, urls
from microgpt_tui.data.reader import Reading, load
from microgpt_tui.errors import UserError
from microgpt_tui.screen.tour import script
from tests.support import load_data

pytestmark = pytest.mark.no_compiled_code

SECRET = "SECRET"
STARTS = ["http://", "https://", "HTTP://", " http://", "\thttps://", "ftp://", "s3://", "htps://", "https:/", "http//"]
STARTS += ["https:", "https:\\\\", "://", "//", "", "<http://", "git+https://"]
MISTAKES = [
    "URL",
    "train URL",
    "train --dta=URL",
    "train --dta URL",
    "train --steps URL",
    "train --preset=URL",
    "train --save URL",
    "train --log URL",
    "train --resume URL",
    "sample URL",
    "sample run.st URL",
    "figures URL",
    "--tour URL",
    "--theme URL",
    "--paused=URL",
    "--data=URL train",
]


@pytest.fixture
def looked_up(monkeypatch):
    """No connection is made; the hosts that were asked for are noted."""
    hosts = []

    def refuse(host, *_):
        hosts.append(host)
        raise socket.gaierror("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setenv("no_proxy", "*")
    return hosts


def secret_urls(count):
    rng = random.Random(0)

    def secret():
        signs = rng.choices([*"/?#@:%&=[]\\'\" é", "://", "' "], k=rng.randrange(3))
        return SECRET.join(["", *signs, ""])

    for _ in range(count):
        password = rng.choice(["", "80/"]) + secret()
        credentials = rng.choice(["", f"{SECRET}:{password}@", f"{SECRET}@corp.test:{password}@"])
        end = f"?key={secret()}"
        if credentials:
            end = rng.choice(["", end, f"#{secret()}"])
        yield rng.choice(STARTS) + credentials + rng.choice(["127.0.0.1", "127.0.0.1:9", "[::1]"]) + "/list.txt" + end


def message_of(function, *arguments):
    with pytest.raises(UserError) as caught:
        function(*arguments)
    return str(caught.value)


def test_data_that_cannot_be_read_tells_no_secret_and_looks_up_no_other_host(looked_up):
    for url in secret_urls(600):
        assert SECRET not in message_of(load_data, url), url
        assert SECRET not in message_of(load, ["names"], Reading(encoding=url)), url
    assert set(looked_up) == {"127.0.0.1", "::1"}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_url_in_the_wrong_place_tells_no_secret(mistake, monkeypatch):
    monkeypatch.setattr(cli, "build_parser", functools.cache(cli.build_parser))  # Building it takes most of the time.
    for url in secret_urls(100):
        assert SECRET not in message_of(cli.parse, [word.replace("URL", url) for word in mistake.split()]), url


@pytest.mark.parametrize("line", ["data = URL", "encoding = URL", "URL = 1", "[runs.URL]\nsteps = 0", "URL"])
def test_a_tour_tells_no_secret(line, looked_up):
    for url in secret_urls(100):
        tour = f"[[stop]]\ncaption = 'a'\n[runs.a]\ndata = 'list.txt'\n[runs.b]\n{line}"
        Path("list.txt").write_text("anna")
        Path("tour.toml").write_text(tour.replace("URL", json.dumps(url)))
        assert SECRET not in message_of(script.read, Path("tour.toml")), url


@pytest.mark.parametrize("password", ["a/b", "a?b", "a#b", "80/b", "a@b.test/c"])
def test_an_ambiguous_url_is_refused_before_any_look_up(password, looked_up):
    assert "%2F" in message_of(load_data, f"http://ann.lee:{password}@127.0.0.1/list.txt")
    assert looked_up == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("cannot read https:/ann:a b@x.test/l.txt?k=1: gone", "cannot read https:/x.test/l.txt: gone"),
        ("no, not 'ftp://x.test/l.txt#a b' (see)", "no, not 'ftp://x.test/l.txt' (see)"),
        ("http://ann:a/b@x.test/l.txt is bad", "http://… is bad"),
    ],
)
def test_any_message_loses_its_secrets_and_nothing_else(message, shown):
    assert str(UserError(message)) == shown


@pytest.mark.parametrize(
    "text",
    [
        r"C:\Users\ann@corp\list #2.txt",
        "C:/Users/ann@corp/list.txt",
        "/Drive-ann@x.test/out//what?.txt",
        "runs/12:30/names@2x.txt",
        "https://cdn.test/names@2/list.txt",
    ],
)
def test_paths_and_plain_urls_are_shown_as_they_are(text):
    assert urls.public(text) == text
    assert str(UserError(f"cannot read {text}: gone")) == f"cannot read {text}: gone"
