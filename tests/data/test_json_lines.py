import gzip
import json

import pytest

from microgpt_tui.errors import UserError
from tests.data.samples import JSON_LINES, write
from tests.support import NAMES, load_data, text_of

pytestmark = pytest.mark.no_compiled_code

FORMS = {
    "a.jsonl": JSON_LINES.encode(),
    "a.NDJSON": JSON_LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
    "a.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "a.json": JSON_LINES.replace("\\u00eb", "e\\u0308").encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_field_reads_as_the_clean_list_and_is_never_guessed(name):
    assert text_of(FORMS[name], name, column="Name").documents == NAMES
    assert text_of(FORMS[name], "a pipe", column="name").documents == NAMES
    with pytest.raises(UserError, match=r"fields 'id', 'name'.*--column.*--whole-rows"):
        text_of(FORMS[name], name)
    with pytest.raises(UserError, match="no field 'text', only 'id', 'name'"):
        text_of(FORMS[name], name, column="text")
    assert text_of(FORMS[name], name, whole_rows=True).documents[0].startswith('{"id": 1')


def test_values_are_read_as_they_were_meant():
    content = '{"a": "x\\r\\n  \\"y\\"\u2028z"}\n{"a": null}\n{"b": 1}\n{"a": 1.50}\n{"a": "\\ud83d\\ude00"}'.encode()
    assert text_of(content, "a.jsonl", column="a", is_prose=True).documents == ['x\n  "y"\u2028z\n1.50\n😀\n']


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"a": "cut', "line 2 is not a whole JSON object"),
        ("[" * 100_000, "line 2 is not a whole JSON object"),
        ('{"a": ["x"]}', "line 2, 'a' is a list"),
        (json.dumps({"a": "\ud83d"}), r"line 2 has the escape \\ud83d"),
        (json.dumps({"a": "\0"}), r"line 2 has the escape \\u0000"),
    ],
    ids=range(5),
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(UserError, match=cause):
        text_of(f'{{"a": "x"}}\n{line}\n'.encode(), "a.jsonl", column="a")


def test_a_folder_skips_the_json_that_is_no_such_file():
    write({"f/a.jsonl": JSON_LINES, "f/about.json": '{\n  "name": "x"\n}\n'})
    text = load_data("f", column="name")
    assert text.documents == NAMES
    assert "about.json (not a JSON object on each line)" in text.notes[0]
