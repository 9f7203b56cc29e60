import shutil

import pytest

import morphpose as mp
from tests.web.browsing import DESKTOP, PROGRAMS, Visit, launched


def pytest_generate_tests(metafunc):
    if "browser" in metafunc.fixturenames:
        names = ["chromium"] if metafunc.definition.get_closest_marker("emulated") else list(PROGRAMS)
        metafunc.parametrize("browser", names, indirect=True, scope="module")


@pytest.fixture(scope="module")
def browser(request):
    """Scoped to a module, because Playwright keeps an event loop running, which breaks other tests."""
    pytest.importorskip("playwright")
    if not shutil.which(PROGRAMS[request.param]):
        pytest.skip(f"{PROGRAMS[request.param]} is not installed")
    with launched(request.param) as started:
        yield started


@pytest.fixture
def visit(browser, tmp_path):
    """Exports a page and opens it from file://. The test fails if it makes a request or logs an error."""
    visits = []

    def open_page(source, *, clips=None, name="page", device=DESKTOP, script="", **options):
        path = mp.export(source, tmp_path / f"{name}.html", clips=clips, **options)
        visits.append(Visit(browser.new_page(offline=True, **device), path, script))
        return visits[-1]

    yield open_page
    for each in visits:
        each.page.close()
    assert [(each.requests, each.errors) for each in visits] == [([], [])] * len(visits)
