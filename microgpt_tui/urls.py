"""How to tell a URL from a path, and take out its secrets: credentials, query and fragment.

What needs hiding is most often a URL with a mistake in it, so this accepts far more than `urllib.parse` does.
"""

import re
from typing import NamedTuple

SCHEME = r"(?:\w\w:[/\\]|://)"  # A single letter would be a Windows drive.
SIGNS_OF_A_URL = (
    SCHEME,
    r"^\s*(?![A-Za-z]:[/\\])(?:[\w=-]*//)?[^\s/\\:]+:\S[^@]*@",  # user:password@
    r"\?[\w.%-]+=",  # ?key=
    r"\w\.\w+(?::\d+)?/\S*\?\w",  # host.org/path?token
)
PARTS = re.compile(
    r"(?P<start>[^:?#@]*?(?::[/\\]+|//+))?"
    r"(?P<authority>[^/?#]*)"
    r"(?P<path>[^?#]*)"
    r"(?P<query>\?[^#]*)?"
)  # fmt: skip
HOST = re.compile(r"(?:[\w.%-]*|\[[\w:.%]+\])(?::\d*)?")
# Nobody would take these for the start of user:password.
SURELY_A_HOST = re.compile(
    r"[\w-]+(?:\.[\w-]+)+"  # a name with dots, and no port
    r"|(?:localhost|[\d.]{7,}|\[[\w:.%]+\])(?::\d+)?"  # or an address, with any port
)
IN_A_MESSAGE = re.compile(
    r"""(?P<quote>['"])(?P<quoted>(?:\\.|[^\\])*?)(?P=quote)(?=[,.:;)]?(?:\s|$))"""  # as repr quotes it
    r"|(?P<word>\S*?:[/\\]+[^\s/:]*:\S[^@]*@\S+"  # or with a password, which may hold spaces
    r"|\S+)"
)


class Parts(NamedTuple):
    start: str  # the scheme with its slashes, as typed
    credentials: str
    host: str  # with the port
    path: str
    query: str  # with its question mark


def is_url(text: str) -> bool:
    """Tell whether a text was meant as a URL, even with a wrong scheme or none."""
    return any(re.search(sign, text) for sign in SIGNS_OF_A_URL)


def has_scheme(text: str) -> bool:
    return bool(re.match(rf"\s*[\w+.-]*{SCHEME}", text))


def is_http(text: str) -> bool:
    return text.lstrip().lower().startswith(("http://", "https://"))


def split(url: str) -> Parts | None:
    """Split a URL, or return None if its host is in doubt, as it is when a password holds `/`, `?` or `#`."""
    url = url.strip()
    match = PARTS.match(url)
    assert match  # Every part may be empty.
    authority = match["authority"]
    if "@" in url[match.end("authority") :] and not SURELY_A_HOST.fullmatch(authority):
        return None
    credentials, _, host = authority.rpartition("@")
    if not HOST.fullmatch(host):
        return None
    return Parts(match["start"] or "", credentials, host, match["path"], match["query"] or "")


def public(text: str) -> str:
    """Return a URL without its secrets, and any other text as it is."""
    if not is_url(text):
        return text
    if parts := split(text):
        return parts.start + parts.host + parts.path
    match = PARTS.match(text.strip())
    assert match
    return f"{match['start'] or ''}…"


def hide_secrets(message: str) -> str:
    """Take the secrets out of every URL in a message.

    A URL that is not in quotes is taken to end at the first space after its host.
    """

    def hide(match: re.Match[str]) -> str:
        if quote := match["quote"]:
            return quote + public(match["quoted"]) + quote
        word = match["word"].rstrip(",.:;")
        return public(word) + match["word"].removeprefix(word)

    return IN_A_MESSAGE.sub(hide, message)
