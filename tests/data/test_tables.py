import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microgpt_tui.errors import UserError
from tests.data.samples import PANDAS, QUOTES, TITLES
from tests.support import NAMES, text_of

pytestmark = pytest.mark.no_compiled_code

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


def test_whole_rows_are_plain_lines():
    assert text_of(b"a,b\n1,2\n", "t.csv", whole_rows=True).documents == ["a,b", "1,2"]
    assert text_of(b"a,b\n1,2\n", "t.txt").documents == ["a,b", "1,2"]


def test_the_header_of_a_single_column_is_never_guessed():
    with pytest.raises(UserError, match=r"one column, which starts with 'title'.*--column NAME.*--column 1"):
        text_of(TITLES.encode(), "t.csv")
    assert text_of(TITLES.encode(), "t.csv", column="title").documents == ["Stone, River", "Owl", 'The "Old" Door']
    assert text_of(b"ann\ncy\n", "t.csv", column="1").documents == ["ann", "cy"]


@pytest.mark.parametrize("name", ["t.tsv", "t.csv", "a pipe"])
def test_quotation_marks_between_tabs_do_not_swallow_rows(name):
    expected = ['"Run, she said', "it slept", 'ten by two"', "yes", "no"]
    assert text_of(QUOTES.encode(), name, column="text").documents == expected


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("code", ["int a = 1;\nint b = 2;\nint c = 3;", "if a:\n\tb", "f(a, b)\ng(c, d)\nh(e, f)"])
def test_cells_of_several_lines_stay_whole(separator, code):
    content = table(separator, [("id", "code"), *((str(i), f'"{code}"') for i in range(20))])
    assert text_of(content.encode(), "t.csv", column="code", is_prose=True).documents == [f"{code}\n" * 20]


def test_the_unnamed_index_of_pandas_is_part_of_the_header():
    assert text_of(PANDAS.encode(), "t.csv", column="name").documents == NAMES
    assert text_of(PANDAS.replace(",name", ",0").encode(), "t.csv", column="0").documents == NAMES
    with pytest.raises(UserError, match="has the columns 'name';"):
        text_of(PANDAS.encode(), "t.csv")


@pytest.mark.parametrize(
    ("content", "number", "taken_for"),
    [
        ("".join(f"{name},F,{i}\n" for i, name in enumerate(NAMES)), "1", "data"),
        ("".join(f"{name},F,{i + 1}\n" for i, name in enumerate(NAMES)), "1", "data"),
        ("".join(f"{name};1,5\n" for name in NAMES), "1", "data"),
        (table(","), "2", "its header"),
        (PANDAS, "2", "its header"),
    ],
    ids=range(5),
)
def test_a_number_chooses_a_column_and_the_first_row_is_told(content, number, taken_for):
    text = text_of(content.encode(), "t.csv", column=number)
    assert text.documents == NAMES
    assert f"taken for {taken_for}" in text.notes[0]


def test_a_number_that_is_a_name_in_the_header_means_that_name():
    assert text_of(b",0,1\n0,ann,bo\n1,cy,di\n", "t.csv", column="1").documents == ["bo", "di"]
    assert text_of(b"id,2024\n1,ann\n", "t.csv", column="2024").documents == ["ann"]


def test_the_header_of_a_second_file_that_was_joined_on_is_no_row():
    assert text_of(table(",").encode() * 2, "t.csv", column="name").documents == NAMES * 2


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
