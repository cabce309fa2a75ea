import pytest
from playwright.sync_api import expect

from tests.browser.jupyter_lab import command
from tfdebugkit.notebook.handouts import export_handouts

OVERFLOWING = """() => steps.flatMap((_, at) => {
    show(at)
    const {scrollHeight, scrollWidth} = document.documentElement
    return scrollHeight > innerHeight || scrollWidth > innerWidth || main.style.zoom < 0.8 ? [at + 1] : []
})"""


@pytest.mark.exhaustive
def test_every_step_fits_a_small_screen_and_can_be_read(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    decks = [path for path in export_handouts(tmp_path) if path.name.endswith(".slides.html")]
    assert len(decks) == 9
    for deck in decks:
        page.goto(deck.as_uri())
        assert page.evaluate(OVERFLOWING) == [], deck.name


@pytest.mark.exhaustive
def test_slides_in_jupyterlab_say_why_they_stand_still_and_then_step(lab, page):
    export_handouts(lab.folder)
    lab.open(page, "00_start_here")
    command(page, "docmanager:open", path="handouts/03_int32_reciprocal.slides.html")
    slides = page.frame_locator(".jp-HTMLViewer iframe")
    expect(slides.get_by_text("Trust HTML")).to_be_visible()
    page.get_by_text("Trust HTML").click()
    slides.get_by_role("button", name="Next").click()
    expect(slides.locator("#place")).to_contain_text("2 /")
    page.keyboard.press("Space")
    expect(slides.locator("#place")).to_contain_text("3 /")
