"""Small files as people really save them. The runs in fixtures/release-0.2.0 were trained on `SAVED_BY_0_2_0`."""

import json
import random
from pathlib import Path

from tests.support import CLEAN, NAMES

WORDS = "the a fox owl river stone ran saw found under over quiet green old hill door"


def story(sentences, seed=1):
    rng = random.Random(seed)
    lines = (" ".join(rng.choices(WORDS.split(), k=rng.randint(5, 10))) for _ in range(sentences))
    return "".join(line.capitalize() + ".\n" for line in lines)


START = "*** START OF THE PROJECT GUTENBERG EBOOK THE OWL ***\n"
END = "*** END OF THE PROJECT GUTENBERG EBOOK THE OWL ***\n"
HEADER = "The Project Gutenberg eBook of The Owl\n\nTitle: The Owl\n\n"
LICENCE = "".join(f"1.E.{i} LICENSEE SHALL REFUND ALL FEES, PURSUANT TO THIS AGREEMENT\n" for i in range(20))
QUOTES = 'id\ttext\n1\t"Run, she said\n2\tit slept\n3\tten by two"\n4\tyes\n5\tno\n'
PANDAS = ",name\n" + "".join(f"{i},{name}\n" for i, name in enumerate(NAMES))
TITLES = 'title\n"Stone, River"\nOwl\n"The ""Old"" Door"\n'
JSON_LINES = "".join(json.dumps({"id": 1, "name": name}) + "\n" for name in NAMES)
SAVED_BY_0_2_0 = {
    "twice.txt": story(60) * 2,
    "book.txt": HEADER + START + story(60) + END + LICENCE,
    "quotes.tsv": QUOTES,
    "pandas.csv": PANDAS,
    "titles.csv": TITLES,
    "stories.jsonl": JSON_LINES,
    "project/story.txt": story(40),
    "project/.gitignore": "secrets.yaml\n",
    "project/secrets.yaml": "token: not-a-real-one\n",
    "project/node_modules/pad.js": "var a=1;",
    "project/table.csv": "a,b\n1,2\n",
    "project/titles.csv": TITLES,
    "project/stories.jsonl": JSON_LINES,
    "project/wide.txt": CLEAN.encode("utf-32"),
}


def write(files, folder=Path()):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
