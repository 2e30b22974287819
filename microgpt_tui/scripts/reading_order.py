"""Find the documents that a script trains on, in its order, and those that can be held out."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .vocabulary import as_line

MAX_HELD_OUT = 1000
NONE_HELD_OUT = "nothing is held out, since it has no validation list and no documents to spare"
FOR_VALIDATION = re.compile(r"val|test|dev|held", re.IGNORECASE)


class ReadingOrder(NamedTuple):
    trained: list[str]  # after the last, the first comes again
    held_out: list[str]
    longest_read: int | None  # how many tokens it predicts of a document that it cuts; None if it cuts none
    notes: list[str]
    held_out_note: str  # empty if those are simply the last of the documents that it never reads


def reading_order(read: list[str], lists: Mapping[str, list[str]]) -> ReadingOrder:
    """`read` has what the model was given of each document, for all steps. Of a cut one, that is its beginning."""
    lists = {name: [as_line(each) for each in documents] for name, documents in lists.items()}
    in_turn = [each for each in lists.values() if all(each[i % len(each)].startswith(x) for i, x in enumerate(read))]
    notes = []
    if in_turn:
        source = min(in_turn, key=len) if read else max(in_turn, key=len)
        whole = [source[i % len(source)] for i in range(len(read))]
        trained = source
        unread = source[len(read) :]
    else:
        source = max(lists.values(), key=len)
        whole = _completed(read, source)
        seen = set(whole)
        unread = [document for document in source if document not in seen]
        trained = whole + unread
        notes.append("after the script's last step, the documents that it never read follow in their order")
    longest_read = max((len(part) + 1 for part, document in zip(read, whole) if part != document), default=None)
    validation = [name for name, each in lists.items() if FOR_VALIDATION.search(name) and each != source]
    if validation:
        held_out = lists[validation[0]]
        held = set(held_out)
        trained = trained if in_turn else whole + [document for document in unread if document not in held]
        held_out_note = f"held out is its own list {validation[0]}"
    else:
        held_out = unread[len(unread) - min(MAX_HELD_OUT, len(source) // 10, len(unread)) :]
        trained = trained[: len(trained) - len(held_out)]
        held_out_note = "" if held_out else NONE_HELD_OUT
    return ReadingOrder(trained, held_out, longest_read, notes, held_out_note)


def _completed(read: list[str], documents: list[str]) -> list[str]:
    """Find the document for each that was read. Only the longest can have been cut."""
    longest = max(map(len, read))
    by_beginning = {document[:longest]: document for document in reversed(documents)}
    return [by_beginning.get(part, part) for part in read]
