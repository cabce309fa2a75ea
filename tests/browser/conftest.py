import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.jupyter_lab import serving

SHUT_DOWN_KERNELS = "async () => { await window.jupyterapp?.serviceManager.sessions.shutdownAll() }"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("the browser tests need chromium on the PATH")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def page(browser, lab):
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    yield page
    page.evaluate(SHUT_DOWN_KERNELS)
    page.close()
