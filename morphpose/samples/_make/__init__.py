"""Makes the samples' files. After a change here, run `python -m morphpose.samples._make`."""

from pathlib import Path

from morphpose.samples._make import character, fish, pyramid


def write_all(folder: Path) -> None:
    for sample in (character, fish, pyramid):
        sample.write(folder)
