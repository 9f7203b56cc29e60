"""The search of the manual's site finds a name as the manual spells it."""

import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("myst_nb")
    folder = tmp_path_factory.mktemp("manual")
    options = ["--quiet", "--define", "nb_execution_mode=off"]
    subprocess.run([sys.executable, "-m", "sphinx", *options, DOCS, folder / "site"], check=True)
    return folder / "site"


@pytest.mark.parametrize("name", ["record", "PoseSpace", "PoseSpace.add", "motion.reach", "plot.grid"])
def test_a_name_leads_first_to_its_reference(browser, site, name):
    page = browser.new_page()
    page.goto(f"{(site / 'search.html').as_uri()}?q=mp.{name}")
    first = page.locator("ul.search a").first
    title, link = first.inner_text(), first.get_attribute("href")
    page.close()
    assert title == f"morphpose.{name}"
    assert link.startswith("reference/")
    assert link.endswith(f"#{title}")
