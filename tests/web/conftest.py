import shutil

import pytest

import morphpose as mp
from tests.web.browsing import DESKTOP, Visit, chromium


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop running, which other tests can't work under."""
    pytest.importorskip("playwright")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, tmp_path):
    """Exports a page and opens it from file://. No page may ask for anything, or log an error."""
    visits = []

    def open_page(source, *, clips=None, name="page", device=DESKTOP, script=""):
        path = mp.export(source, tmp_path / f"{name}.html", clips=clips)
        visits.append(Visit(browser.new_page(offline=True, **device), path, script))
        return visits[-1]

    yield open_page
    for each in visits:
        each.page.close()
    assert [(each.requests, each.errors) for each in visits] == [([each.address], []) for each in visits]
