"""Opening a PyAV container whose file is written atomically."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.container import OutputContainer

from morphpose._base.files import replacing


@contextmanager
def open_container(path: Path, format_name: str, options: dict[str, str]) -> Iterator[OutputContainer]:
    with replacing(path) as draft:
        container = av.open(str(draft), "w", format_name, container_options=options)
        try:
            yield container
        except BaseException:
            with suppress(av.FFmpegError):  # closing a broken file fails too, and would hide the cause
                container.close()
            raise
        container.close()
