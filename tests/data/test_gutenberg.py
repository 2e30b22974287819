import json

import pytest

from tests.data.samples import END, HEADER, LICENCE, START, story, write
from tests.support import load_data, text_of

pytestmark = pytest.mark.no_compiled_code

BOOK = story(40)
SMALL_PRINT = "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\n" + LICENCE
PRINT_END = "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n"
SPELLINGS = {
    "today": (START, END),
    "this": (START.replace("OF THE", "OF THIS"), END.replace("OF THE", "OF THIS")),
    "no spaces": (START.replace("*** ", "***"), END.replace("*** ", "***")),
    "indented, in small letters": (" " + START.title(), " " + END.title()),
    "copyrighted": (START.replace("THE PRO", "THE COPYRIGHTED PRO"), END.replace("THE PRO", "THE COPYRIGHTED PRO")),
    "a long title": (START.replace("THE OWL", "THE OWL AND\nTHE FOX"), END.replace("THE OWL", "THE OWL AND\nTHE FOX")),
    "no closing stars": (START.replace(" ***", ""), END),
    "a closing line": (START, "\nEnd of the Project Gutenberg EBook of The Owl, by Ann\n\n" + END),
    "a possessive": (START, "End of Project Gutenberg's The Owl, by Ann\n\n" + END),
    "small print first": (SMALL_PRINT + PRINT_END, "End of The Project Gutenberg Etext of The Owl\n"),
    "small print last": (START, END + SMALL_PRINT + PRINT_END.replace("*END*THE", "*END THE") + END),
    "small print and markers": (SMALL_PRINT + PRINT_END + "Scanned by Ann\n" + START, END),
}


def read(content):
    return text_of(content.encode(), "book.txt", is_prose=True)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_book_reads_like_its_bare_text_and_says_so(spelling):
    start, end = SPELLINGS[spelling]
    whole = HEADER + start + "\n\n" + BOOK + "\n" + end + LICENCE
    text = read(whole.replace("\n", "\r\n"))
    assert text.documents == [BOOK]
    left_out = len(whole) - len(BOOK)
    assert text.notes == (f"read book.txt between the Project Gutenberg markers, and left out {left_out:,} characters",)
    assert read(whole * 3).documents == [BOOK * 3]


def test_each_file_of_several_is_read_between_its_own_markers():
    write({f"shelf/{i}.txt": HEADER + START + story(9, i) + END + LICENCE for i in range(3)})
    text = load_data("shelf", is_prose=True)
    assert text.documents == [story(9, i) for i in range(3)]
    assert "0.txt +2 between" in text.notes[0]


def test_a_book_in_a_list_or_in_a_field_loses_its_licence_too():
    whole = HEADER + START + BOOK + END + LICENCE
    assert text_of(whole.encode()).documents == BOOK.splitlines()
    assert text_of(json.dumps({"text": whole}).encode(), "a.jsonl", column="text", is_prose=True).documents == [BOOK]


def test_a_book_with_one_marker_keeps_its_text():
    assert read(HEADER + START + BOOK).documents == read(BOOK + END + LICENCE).documents == [BOOK]


def test_other_text_that_was_joined_to_a_book_is_kept():
    own = story(50, seed=2)
    licence = LICENCE + "subscribe to our email newsletter to hear about new eBooks.\n"
    assert read(own + HEADER + START + BOOK + END + licence + own).documents == [own + BOOK + own]


def test_a_text_that_only_speaks_of_the_markers_is_whole():
    content = BOOK + f"It says {START}at the\nend of the Project Gutenberg header.\n" + BOOK
    assert (read(content).documents, read(content).notes) == ([content], ())
