"""Collecting the items that a reader skips, so that thousands of one kind give a single warning."""

from collections import defaultdict

from morphpose._base.messages import listed
from morphpose._formats.common.source import Source


class SkippedItems:
    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, kind: str, name: str) -> None:
        """`kind` is a plural, such as "lines". `name` is the name of the item or of its container."""
        self._names[kind][name] = None

    def report(self, source: Source) -> None:
        for kind, names in self._names.items():
            source.warn(f"{kind} were left out: {listed(names)}")
            source.note_unexportable(kind)
