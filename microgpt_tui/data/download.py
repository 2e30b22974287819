"""Fetch data over HTTP, without ever showing or keeping a URL's secrets."""

import base64
import contextlib
import hashlib
import string
import time
import urllib.request
from http.client import HTTPException, HTTPResponse, responses
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit

from .. import folders, urls
from ..errors import UserError
from ..files import write_whole
from .compression import gunzip
from .limits import MAX_BYTES, check_content, check_size

SILENCE_SECONDS = 15
TOTAL_SECONDS = 300
MAX_REDIRECTS = 10
REDIRECTS = (301, 302, 303, 307, 308)
WEB_PAGES = ("text/html", "application/xhtml+xml")
DEFAULT_PORTS = {"http": 80, "https": 443}
URL_PUNCTUATION = "%/:=&?~+!$,;'@()*[]"


class Download(NamedTuple):
    content: bytes
    charset: str | None  # This is the name that the server gives.


class KeepEveryAnswer(urllib.request.HTTPErrorProcessor):
    """A handler that returns redirects and errors as they come.

    urllib's own redirects drop the credentials or take them to any host, and its errors quote whole URLs.
    """

    def http_response(self, request: urllib.request.Request, response: HTTPResponse) -> HTTPResponse:
        return response

    https_response = http_response


def download(url: str) -> Download:
    name = urls.public(url)
    parts = urls.split(url)
    if parts is None:
        raise UserError(
            "cannot tell the URL's host and port; in a password write / ? # as %2F %3F %23, "
            "and after the host write @ as %40"
        )
    deadline = time.monotonic() + TOTAL_SECONDS
    try:
        address = quote(parts.start + parts.host + parts.path + parts.query, URL_PUNCTUATION)
        with _follow_redirects(address, parts.credentials) as response:
            _check_headers(name, response)
            content = _read_body(name, response, deadline)
            return Download(content, response.headers.get_content_charset())
    except OSError as error:
        raise UserError(f"cannot download {name}: {getattr(error, 'reason', error)}") from None
    except (ValueError, HTTPException) as error:  # Their messages may quote a part of the URL.
        raise UserError(f"cannot download {name}: a bad address or answer ({type(error).__name__})") from None


def _follow_redirects(address: str, credentials: str) -> HTTPResponse:
    """Request an address and follow its redirects. The credentials go along until a redirect leaves their origin."""
    for _ in range(MAX_REDIRECTS + 1):
        response = _get(address, credentials)
        location = response.headers["Location"]
        if response.status not in REDIRECTS or not location:
            return response
        response.close()
        # Headers are decoded as Latin-1, so that gives back the bytes that the server sent.
        target = urlsplit(urljoin(address, quote(location, string.punctuation, "latin-1")))
        if target.scheme not in DEFAULT_PORTS:
            raise ConnectionError("it redirects to an address that is not http or https")
        new_credentials, _, host = target.netloc.rpartition("@")
        new_address = target._replace(netloc=host, fragment="").geturl()
        if new_credentials or _origin(new_address) != _origin(address):
            credentials = new_credentials
        address = new_address
    raise ConnectionError(f"it redirects more than {MAX_REDIRECTS} times")


def _origin(address: str) -> tuple[str, str | None, int]:
    parts = urlsplit(address)
    return parts.scheme, parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme]


def _get(address: str, credentials: str) -> HTTPResponse:
    _origin(address)  # This raises for a port above 65535, which a socket would wrap round to another.
    request = urllib.request.Request(address, headers={"User-Agent": folders.NAME})
    if credentials:
        user, _, password = credentials.partition(":")
        token = base64.b64encode(unquote_to_bytes(f"{user}:{password}"))
        request.add_header("Authorization", f"Basic {token.decode()}")
    opener = urllib.request.build_opener(KeepEveryAnswer)
    response: HTTPResponse = opener.open(request, timeout=SILENCE_SECONDS)
    return response


def _check_headers(name: str, response: HTTPResponse) -> None:
    if not 200 <= response.status < 300:
        phrase = responses.get(response.status, "error")  # The server's own phrase may repeat the query.
        raise ConnectionError(f"{response.status} {phrase}")
    if response.headers.get_content_type() in WEB_PAGES:
        raise UserError(f"{name} is a web page, not a text file; use the link to the raw file")
    check_size(name, response.length or 0)


def _read_body(name: str, response: HTTPResponse, deadline: float) -> bytes:
    received = bytearray()
    while len(received) <= MAX_BYTES and (chunk := response.read1(1 << 20)):
        received += chunk
        if time.monotonic() > deadline:
            raise TimeoutError(f"not finished after {TOTAL_SECONDS} s")
    if response.length:
        raise ConnectionError("the connection closed before the end")
    content = bytes(received)
    check_content(name, content)
    coding = response.headers.get("Content-Encoding", "").strip().lower()
    if coding in ("gzip", "x-gzip"):
        return gunzip(name, content)
    if coding in ("br", "compress", "deflate", "zstd"):
        raise UserError(f"{name} is sent compressed with {coding}; download and unpack it first")
    return content


def cached(sha256: str) -> bytes | None:
    """Return a published file from the user's cache, if it is there and whole."""
    with contextlib.suppress(OSError):
        content = _cache_path(sha256).read_bytes()
        if hashlib.sha256(content).hexdigest() == sha256:
            return content
    return None


def _cache_path(sha256: str) -> Path:
    return folders.cache() / f"{sha256[:16]}.txt"


def download_once(url: str, sha256: str) -> bytes:
    """Return a published file from the user's cache if it is there and whole, or else download and cache it."""
    if content := cached(sha256):
        return content
    path = _cache_path(sha256)
    try:
        content = download(url).content
    except UserError as error:
        raise UserError(f"{error}. This data needs the network once; --data names works offline") from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise UserError(f"{url} is not the expected file: its SHA-256 differs")
    with contextlib.suppress(OSError, UserError):  # A cache that cannot be written only costs another download.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    return content
