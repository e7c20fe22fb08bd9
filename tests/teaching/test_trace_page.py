"""The trace's page, in headless Chromium."""

import shutil
from pathlib import Path

import pytest

from queenslab import Queens, Regions, Sudoku, use
from queenslab.teaching.exercises import find_exercise
from queenslab.teaching.trace import trace_exercise, trace_instance, trace_solver
from queenslab.teaching.trace.page import page as page_of

CHROMIUM = shutil.which("chromium")
QUIET = ["background-networking", "component-update", "sync", "quic"]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in QUIET]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a trace. No page may raise an error or ask for anything but its own file."""
    tab, file, problems = browser.new_page(), tmp_path / "trace.html", []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda r: r.url == file.as_uri() or problems.append(r.url))

    def open_trace(trace):
        file.write_text(page_of(trace), encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    yield open_trace
    tab.close()
    assert problems == []


def counters(tab):
    return tab.locator("dd").all_inner_texts()


def test_buttons_and_keys_step_forward_and_back(visit):
    tab = visit(trace_instance(Queens(4), True, 1000))
    tab.click("#forward")
    assert tab.inner_text("#story") == "Branch on Q at [0, 0]"
    after_one_step = tab.inner_html("main")
    tab.keyboard.press("ArrowRight")
    assert tab.inner_text("#story") == "Prune Q at [1, 0]: same column as Q at [0, 0]"
    assert tab.locator("#board .rival").count() == 1
    assert "✗ same column" in tab.inner_text("#outline")
    tab.keyboard.press("ArrowLeft")
    assert tab.inner_html("main") == after_one_step
    tab.keyboard.press("s")
    queens = tab.locator("#board text.solved").all()
    assert [queen.get_attribute("x") for queen in queens] == ["1.5", "3.5", "0.5", "2.5"]
    assert counters(tab) == ["8", "18", "4", "1"]
    tab.keyboard.press("End")
    assert counters(tab) == ["16", "44", "16", "2"]
    tab.click("#tree", position={"x": tab.locator("#tree").bounding_box()["width"] / 2, "y": 20})
    assert counters(tab) == ["0", "0", "0", "0"]


def test_play_runs_to_the_end_and_stops(visit):
    tab = visit(trace_exercise(find_exercise("good-sequence"), "1", 100))
    tab.keyboard.press("Space")
    tab.wait_for_selector("#story.solved")
    assert (tab.inner_text("#board"), tab.inner_text("#play")) == ("1", "Play")


def test_space_plays_after_a_click_and_the_outcome_waits_for_the_end(visit):
    tab = visit(trace_instance(Queens(6), False, 1000))
    tab.click("#forward")
    assert not tab.is_visible("#outcome")
    tab.keyboard.press("Space")
    assert tab.inner_text("#play") == "Pause"
    tab.select_option("#speed", "500")  # At the first speed, the wait below would run out.
    tab.wait_for_selector("#outcome")
    assert tab.inner_text("#outcome") == "Solvable."


def test_the_board_and_the_tree_fit_a_laptop(visit):
    tab = visit(trace_instance(Sudoku([[0] * 9] * 9), False, 500))
    tab.set_viewport_size({"width": 1280, "height": 720})
    assert tab.evaluate("document.documentElement.scrollHeight") <= 720


def test_a_name_stays_text(visit):
    name = "</script></title><img src=x onerror=alert(1)>{{ 7*7 }}"
    tab = visit(trace_instance(Queens(1, name=name), False, 100))
    assert tab.inner_text("h1").startswith(name)
    assert tab.locator("img").count() == 0


def test_a_problem_with_no_board_shows_its_path_and_its_fields_as_text(visit):
    rota = use(Path(__file__).parents[1] / "evidence" / "rota.py")
    tab = visit(trace_instance(rota.Rota(2, ((1, 0),), "<img src=x>"), False, 100))
    tab.keyboard.press("End")
    assert tab.locator(".chip").all_inner_texts() == ["variable 0 = 1", "variable 1 = 0"]
    assert "<img src=x>" in tab.inner_text("#picture")


def test_regions_are_walled(visit):
    tab = visit(trace_instance(Regions([[row] * 4 for row in range(4)]), False, 100))
    assert tab.locator("#board .wall").count() == 3 * 4


def test_a_cut_sudoku_says_so_and_fits_a_phone_in_light_and_dark(visit):
    tab = visit(trace_instance(Sudoku([[0] * 16] * 16), False, 500))
    tab.set_viewport_size({"width": 340, "height": 700})
    tab.keyboard.press("End")
    assert "cut" in tab.inner_text("#outcome")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 340
    grounds = set()
    for scheme in "light", "dark":
        tab.emulate_media(color_scheme=scheme)
        grounds.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2


def test_a_search_with_no_step_or_too_large_a_board_still_shows(visit):
    tab = visit(trace_instance(Queens(4, [(0, 0), (1, 1)]), False, 100))
    assert tab.inner_text("#story") == "There is nothing to try."
    tab = visit(trace_instance(Queens(100), False, 1))
    tab.keyboard.press("End")
    assert tab.inner_text("#board") == "Q at [0, 0]"


def test_the_domains_shrink_and_grow_back(visit):
    tab = visit(trace_solver(Queens(4), "classic", False, 1000))

    def values(fate):
        rows = tab.locator("#domains li").all()
        return ["".join(row.locator(f".{fate}").all_inner_texts()) for row in rows]

    assert values("left") == ["0123"] * 4
    tab.click("#forward")
    assert (values("left"), values("struck")) == (["23", "13", "12"], ["01", "02", "03"])
    assert tab.locator("#board .left").count() == 6
    tab.click("#forward")
    assert tab.inner_text("#story").endswith("strikes out 2 values and leaves none for row 2")
    tab.click("#forward")
    assert (values("left"), values("struck")) == (["23", "13", "12"], [""] * 3)
