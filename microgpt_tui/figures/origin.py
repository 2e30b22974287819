"""Tell the figures that this program wrote from files that it must not replace. This does not need matplotlib."""

import re
from pathlib import Path

from .. import files

COMPARISON_MARK = "microgpt-tui compare"  # The file's metadata names this as its creator.
HEAD_BYTES = 512
# A document that includes a figure may copy its metadata, and an editor keeps them, but neither begins as these do.
HEADS = {
    ".svg": rb'<\?xml [^>]*>\s*<!DOCTYPE svg [^>]*>\s*<svg [^>]*viewBox="0 0 921\.6 518\.4"[^>]*>\s*<metadata>',
    ".png": rb"\x89PNG\r\n\x1a\n....IHDR\0\0\x07\x80\0\0\x04\x38.{13}tEXtSoftware\0(Matplotlib|microgpt-tui)",
    ".pdf": rb"%PDF-1\.4\n%\xac\xdc \xab\xba\n",
}
PDF_PAGE = b"/MediaBox [ 0 0 921.6 518.4 ]"
COMPARISON_SIGNS = {
    ".svg": [b">Runs compared on ", b">held-out loss (nats per token)<"],  # The SVGs of 0.2.0 have these, and no mark.
    ".png": [f"Software\0{COMPARISON_MARK}".encode()],
    ".pdf": [f"/Creator ({COMPARISON_MARK})".encode()],
}


def is_free_for_slide(path: Path) -> bool:
    """Tell whether a path with one of the names that `figures` uses holds nothing, or only such a figure."""
    return _is_free(path, signs=[])


def is_free_for_comparison(path: Path) -> bool:
    """Tell whether a path holds nothing, or only a figure that `compare` wrote."""
    return _is_free(path, COMPARISON_SIGNS[path.suffix.lower()])


def _is_free(path: Path, signs: list[bytes]) -> bool:
    kind = path.suffix.lower()
    with files.writing(path):
        if not path.is_file() or not path.stat().st_size:
            return True
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            if not re.match(HEADS[kind], head, re.DOTALL):
                return False
            content = head + file.read()
    if kind == ".pdf" and not _is_one_untouched_slide(content):
        return False
    return all(sign in content for sign in signs)


def _is_one_untouched_slide(pdf: bytes) -> bool:
    """Tell whether a PDF is one page of a figure's size, without annotations.

    A viewer saves annotations by appending them, with another end mark.
    """
    return pdf.count(PDF_PAGE) == pdf.count(b"/MediaBox") == pdf.count(b"%%EOF") == 1
