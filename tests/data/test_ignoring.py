import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from microgpt_tui.errors import UserError
from tests.data.samples import write
from tests.support import load_data

pytestmark = pytest.mark.no_compiled_code


def files_named(*names):
    """Write files that each hold their own name."""
    write({name: name for name in names})


def test_ignored_files_and_environments_are_skipped_and_named():
    files_named("p/a.txt", "p/secrets.yaml", "p/node_modules/pad.js", "p/any/pyvenv.cfg", "p/ml/conda-meta/history")
    write({"p/.gitignore": "secrets.yaml\n"})
    text = load_data("p")
    assert text.documents == ["p/a.txt"]
    assert "any, ml, node_modules (an environment)" in text.notes[0]
    assert "secrets.yaml (ignored by git)" in text.notes[0]
    assert load_data("p/secrets.yaml", "p/node_modules").documents == ["p/secrets.yaml", "p/node_modules/pad.js"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_ignore_file_holds_however_it_was_saved(encoding):
    files_named("p/a.txt", "p/cle\u0301.txt")
    write({"p/.gitignore": "clé.txt\r\n[\r\n".encode(encoding)})
    assert load_data("p").documents == ["p/a.txt"]


def test_rules_from_above_hold_only_within_a_repository():
    files_named("r/src/a.txt", "r/src/b.key", "r/src/c.txt")
    write({"r/.gitignore": "*.key\n"})
    assert len(load_data("r/src").documents) == 3
    write({"r/.git/info/exclude": "/src/c.txt\n"})
    assert load_data("r/src").documents == ["r/src/a.txt"]


def test_a_worktree_has_the_excludes_of_its_repository():
    files_named("tree/a.txt", "tree/b.txt")
    write({"tree/.git": "gitdir: ../r/.git/worktrees/tree\n", "r/.git/worktrees/tree/commondir": "../..\n"})
    write({"r/.git/info/exclude": "b.txt\n"})
    assert load_data("tree").documents == ["tree/a.txt"]


@pytest.mark.parametrize(
    ("place", "pattern"), [("r", "data/"), ("r", "/data"), ("r", "data/*"), ("r", "data/**"), ("r/data", "*")]
)
def test_an_ignored_folder_is_read_if_it_is_named_but_its_secrets_are_not(place, pattern):
    files_named("r/data/a.txt", "r/data/more/b.txt", "r/data/c.key", "r/.git/HEAD", "r/d.txt")
    write({f"{place}/.gitignore": f"*.key\n{pattern}\n"})
    assert load_data("r/data").documents == ["r/data/a.txt", "r/data/more/b.txt"]
    assert load_data("r").documents == ["r/d.txt"]


def test_a_folder_of_only_ignored_files_is_refused_with_a_way_out():
    write({"p/a.key": "secret", "p/.gitignore": "*.key"})
    with pytest.raises(UserError, match=r"a\.key \(ignored by git\).*if --data names it"):
        load_data("p")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("seed", range(40))
def test_the_files_are_those_that_git_would_add(seed):
    rng = random.Random(seed)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/"]
    files_named("r/kept", *(f"r/{folder}{name}" for folder in folders for name in ("x.txt", "y.log", "z")))
    patterns = ["*", "*/", "a", "a/", "/a", "b/*", "a/**", "**/b", "a/**/z", "*.log", "/x.txt", "[xy].*", "a/b/", "?"]
    git = ["git", "-c", f"core.excludesFile={os.devnull}"]
    subprocess.run([*git, "init", "-q", "r"], check=True)
    for name in [".git/info/exclude", *(f"{folder}.gitignore" for folder in folders[:4])]:
        lines = [rng.choice(["", "!"]) + rng.choice(patterns) for _ in range(rng.randrange(5))]
        write({name: "\n".join([*lines, "!/kept"])}, Path("r"))
    listed = subprocess.check_output([*git, "ls-files", "--others", "--exclude-standard"], cwd="r", text=True).split()
    assert load_data("r").documents == sorted(f"r/{name}" for name in listed if not name.endswith(".gitignore"))
