import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt_tui.errors import UserError
from tests.support import NAMES, text_of

ROWS = [("id", "Name", "note"), *((str(i), name, '"one, two"') for i, name in enumerate(NAMES))]


def table(separator, rows=ROWS):
    return "".join(separator.join(row) + "\r\n" for row in rows)


FORMS = {
    "commas.csv": table(",").encode(),
    "semicolons.csv": table(";").encode("utf-8-sig"),
    "decimal-commas.csv": table(";").replace('"one, two"', "1,5").encode(),
    "title-above.csv": ("Our class,,\r\n,,\r\n" + table(",") + ",,\r\n").encode(),
    "separator-line.csv": ("sep=;\r\n" + table(";")).encode(),
    "spaces.CSV": table(", ").encode(),
    "tabs.tsv": table("\t").encode("utf-16"),
    "bare-quotes.tsv": table("\t").replace('"one, two"', '"Al" and co').encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_column_reads_as_the_clean_list_and_is_never_guessed(name):
    assert text_of(FORMS[name], name, column="name").documents == NAMES
    with pytest.raises(UserError, match=r"'id', 'Name', 'note'.*--column.*--whole-rows"):
        text_of(FORMS[name], name)
    with pytest.raises(UserError, match=r"no column 'anna', only 'id', 'Name', 'note'"):
        text_of(FORMS[name], name, column="anna")


def test_whole_rows_and_single_columns_are_plain_lines():
    assert text_of(b"a,b\n1,2\n", "t.csv", whole_rows=True).documents == ["a,b", "1,2"]
    assert text_of(b"a,b\n1,2\n", "t.txt").documents == ["a,b", "1,2"]
    assert text_of(b"name\nann\nbo, jr\ncy\n", "t.csv").documents == ["name", "ann", "bo, jr", "cy"]
    assert text_of(b"name\nann\ncy\n", "t.csv", column="name").documents == ["ann", "cy"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b,a\n1,2,3\n", "2 columns named 'a'"),
        (b"a,b\n1,2\n3,4\n5,6,7\n", "row 4 has more cells"),
        (b'a,b\n1,2\n"3,4\n5,6\n', "quotation mark"),
        (b"a,b\n,2\n", "has no text"),
    ],
)
def test_a_table_in_doubt_is_refused(content, cause):
    with pytest.raises(UserError, match=cause):
        text_of(content, "t.csv", column="a")


CELLS = st.text('ab ,;"\n', min_size=1, max_size=6).filter(str.strip)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(rows, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("first", "second"), *rows])
    found = text_of(content.getvalue().encode(), "t.csv", column="second").documents
    assert found == [cell.strip().replace("\n", " ") for _, cell in rows]
