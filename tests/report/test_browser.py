import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")

QUIET = ["background-networking", "component-update", "sync", "quic"]


@pytest.fixture(scope="module")
def opened(troubled):
    """The report in a browser, with everything that it complained of or asked for."""
    from playwright.sync_api import sync_playwright

    address = (troubled.folder / "report.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[f"--disable-{what}" for what in QUIET]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 900}, offline=True)
        page.set_default_timeout(30_000)
        trouble = []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.goto(address)
        page.wait_for_selector("body[data-drawn]")
        yield page, trouble
        browser.close()


@pytest.fixture
def page(opened):
    page, trouble = opened
    yield page
    assert trouble == []


def chart(page, name):
    return page.locator(f'.chart[data-name="{name}"]').last


def test_every_chart_is_drawn_with_no_error_and_no_request(page):
    marks = page.eval_on_selector_all(
        ".chart", "charts => charts.map(chart => chart.querySelectorAll('.role-mark *').length)"
    )
    assert len(marks) >= 19
    assert min(marks) > 0
    assert page.title() == "study · queenslab report"


def test_every_control_redraws_its_charts(page):
    for panel in page.locator(".panel:has(select)").all():
        drawn = panel.locator(".chart").first
        for select in panel.locator("select").all():
            before, chosen = drawn.inner_html(), select.evaluate("select => select.selectedIndex")
            select.select_option(index=1 if chosen == 0 else 0)
            page.wait_for_function(
                "([chart, before]) => chart.innerHTML != before",
                arg=[drawn.element_handle(), before],
            )
            assert "NaN" not in drawn.inner_html()
            select.select_option(index=chosen)


def test_a_map_shows_the_stores_values_in_cells_and_on_hover(page, troubled):
    runs = troubled.runs.query("solver == 'textbook' and generator == 'random'")
    cells = runs.groupby(["n", "k"])
    shares = cells["status"].apply(lambda status: status.eq("solvable").mean())
    labels = chart(page, "solvable-map").locator(".mark-text.role-mark text")
    assert labels.all_text_contents() == [f"{100 * share:.0f}" for share in shares]

    effort = chart(page, "effort-map")
    page.locator(".panel", has=effort).last.locator("[name=solver]").select_option(label="textbook")
    effort.get_by_text("of textbook").wait_for()
    effort.locator(".mark-rect.role-mark path").first.hover()
    mean = f"{cells['branches'].mean().iloc[0]:.2f}".rstrip("0").rstrip(".")
    assert mean in page.locator("#vg-tooltip-element.visible td.value").all_text_contents()


def test_names_stay_text_on_hover(page, awkward_names):
    scatter = page.locator('.chart[data-name="scatter"]').first
    scatter.locator(".mark-symbol.role-mark path").first.dispatch_event("pointermove")
    shown = page.locator("#vg-tooltip-element.visible", has_text="Instance")
    assert shown.locator("td.value").first.text_content() == awkward_names[0]


def test_the_theme_follows_the_system_and_the_button(page):
    def brightness():
        colours = page.evaluate(
            "[getComputedStyle(document.body).backgroundColor,"
            " getComputedStyle(document.querySelector('.role-title text')).fill]"
        )
        return [int(colour[4:].split(",")[0]) > 128 for colour in colours]

    assert brightness() == [True, False]
    page.emulate_media(color_scheme="dark")
    assert brightness() == [False, True]
    page.click("#theme")
    assert brightness() == [True, False]


def test_the_copy_button_takes_the_whole_command(page):
    page.locator(".method .copy").click()
    assert page.evaluate("getSelection().toString()") == page.text_content(".method pre")


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")
    assert chart(page, "cactus").locator("svg").bounding_box()["width"] > 300
