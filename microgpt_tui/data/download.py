"""Fetch data over HTTP, without ever showing or keeping a URL's secrets."""

import contextlib
import hashlib
import time
from urllib.parse import unquote, urlsplit

from .. import folders
from ..errors import UserError
from ..files import write_whole
from .limits import MAX_BYTES, check_size

SILENCE_SECONDS, TOTAL_SECONDS = 15, 300


def public(url: str) -> str:
    """The URL without its credentials, query and fragment."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def download(url: str) -> bytes:
    import base64
    import http.client
    import urllib.request  # slow to import, and seldom needed

    parts, name = urlsplit(url), public(url)
    try:
        target = urllib.parse.quote(name + (f"?{parts.query}" if parts.query else ""), safe="%/:=&?~+!$,;'@()*[]")
        request = urllib.request.Request(target, headers={"User-Agent": folders.NAME})
        if parts.username is not None:
            secret = base64.b64encode(f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode())
            request.add_unredirected_header("Authorization", f"Basic {secret.decode()}")
        with urllib.request.urlopen(request, timeout=SILENCE_SECONDS) as response:
            check_size(name, response.length or 0)
            if response.headers.get_content_type() == "text/html":
                raise UserError(f"{name} is a web page, not a text file; use the link to the raw file")
            content, deadline = bytearray(), time.monotonic() + TOTAL_SECONDS
            while len(content) <= MAX_BYTES and (chunk := response.read1(1 << 20)):
                content += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError(f"not finished after {TOTAL_SECONDS} s")
            if response.length:
                raise ConnectionError("the connection closed before the end")
            return bytes(content)
    except OSError as error:
        raise UserError(f"cannot download {name}: {getattr(error, 'reason', error)}") from None
    except (ValueError, http.client.HTTPException) as error:  # their messages may quote the whole URL
        raise UserError(f"cannot download {name}: a bad address or answer ({type(error).__name__})") from None


def download_once(url: str, sha256: str) -> bytes:
    """From the user's cache if it is there and whole."""
    path = folders.cache() / f"{sha256[:16]}.txt"
    with contextlib.suppress(OSError):
        if hashlib.sha256(content := path.read_bytes()).hexdigest() == sha256:
            return content
    try:
        content = download(url)
    except UserError as error:
        raise UserError(f"{error}. This list needs the network once; --data names works offline") from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise UserError(f"{public(url)} is not the expected file: its SHA-256 differs")
    with contextlib.suppress(OSError, UserError):  # a cache that cannot be written only costs another download
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    return content
