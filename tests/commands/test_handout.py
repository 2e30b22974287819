"""The page that `tour --html` writes, in a real browser."""

import contextlib
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support import CLEAN, command, refusal, serving

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
ODD = "</script><script>document.title='ran'</script><img src=x> & $title \\u001b[2J"
TOUR = f"""
[runs.a]
data = "list.txt"
steps = 200

[[stop]]
text = "{ODD}"
title = "{ODD}"

[[stop]]
zoom = "loss"
play_to = 200
caption = "After {{step}} steps: {ODD}"
notes = "{ODD}"

[[stop]]
view = "data"
caption = "The end"
"""


def in_a_thread(test):
    """Playwright's blocking calls refuse a thread that has had an event loop."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(test).result()


@contextlib.contextmanager
def opened(path, width, height):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", requests.append)
        page.goto(Path(path).resolve().as_uri())
        yield page
        assert len(requests) == 1, requests


@pytest.fixture
def talk():
    Path("list.txt").write_text("<b>&\n</svg>\n" + CLEAN, encoding="utf-8")
    Path("tour.toml").write_text(TOUR, encoding="utf-8")
    assert command("tour", "tour.toml", "--html", "talk.html").returncode == 0
    return "talk.html"


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
@pytest.mark.slow
def test_it_moves_with_a_clicker_plays_and_keeps_text_as_text(talk):
    def test():
        with opened(talk, 1280, 720) as page:
            assert page.title().startswith("</script><script>")
            page.keyboard.press("PageDown")
            assert abs(page.locator("#stop-2").bounding_box()["y"]) < 2
            for step in (0, 200):
                page.locator("#stop-2 svg", has_text=f"step {step}/200").wait_for(state="visible")
            assert page.locator("#stop-2 svg:visible").count() == 1
            assert page.inner_text("#stop-2 .caption").startswith("After 200 steps: </script><script>")
            assert page.inner_text("#stop-2 .notes").endswith("& $title ␛[2J")
            assert "--tour tour.toml --stop 2" in page.inner_text("#stop-2 pre")
            for key, stop in (("ArrowRight", 3), ("PageDown", 3), ("PageUp", 2)):
                page.keyboard.press(key)
                assert page.url.endswith(f"#stop-{stop}")
            assert page.locator("img, b").count() == 0

    in_a_thread(test)


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
@pytest.mark.slow
def test_the_built_in_talk_fits_a_phone_and_prints_a_stop_on_each_page():
    command("tour", "--html", "talk.html")

    def test():
        with opened("talk.html", 360, 700) as page:
            assert page.evaluate("document.documentElement.scrollWidth") == 360
            indented = page.locator("#stop-16 text", has_text="x = add(x, attention")
            assert indented.evaluate("text => text.getNumberOfChars() == text.textContent.length")
            assert "…" not in "".join(page.locator(".caption").all_inner_texts())
            pages = re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))
            assert len(pages) == page.locator("section").count() == 20

    in_a_thread(test)


def test_the_page_has_no_secret_or_folder_and_replaces_only_its_like(talk):
    with serving(CLEAN.encode()) as (address, _):
        sources = f'["http://ann:hunter2@{address}/a.txt?key=hunter2", "{Path("list.txt").resolve()}"]'
        Path("tour.toml").write_text(TOUR.replace('"list.txt"', sources), encoding="utf-8")
        assert command("tour", Path("tour.toml").resolve(), "--html", talk).returncode == 0
    page = Path(talk).read_text(encoding="utf-8")
    assert f"--data http://{address}/a.txt --data list.txt" in page
    assert "hunter2" not in page
    assert str(Path.cwd()) not in page
    assert "not a handout" in refusal("tour", "--html", "tour.toml")
