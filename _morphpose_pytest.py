"""The pytest plugin: golden images as a fixture, and the flag that updates them.

pytest imports this in every project that has morphpose installed. So it is outside the package, whose import
loads NumPy, and imports the package only when a test uses the fixture.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from morphpose.testing import Golden


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("morphpose").addoption(
        "--morphpose-update",
        action="store_true",
        help="write morphpose's golden images from this run, instead of comparing with them",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("morphpose_update"):
        # An environment variable also works for direct calls of the assertions, and in subprocesses.
        patch = pytest.MonkeyPatch()
        patch.setitem(os.environ, "MORPHPOSE_UPDATE_GOLDEN", "1")
        config.add_cleanup(patch.undo)


@pytest.fixture
def morphpose_golden(request: pytest.FixtureRequest) -> Golden:
    """Compares frames and clips with PNGs named for this test, in golden/<module>/ beside its file."""
    from morphpose.testing import Golden

    test = request.node.nodeid.partition("::")[2].replace("::", ".")
    return Golden(request.path.parent / "golden" / request.path.stem, test)
