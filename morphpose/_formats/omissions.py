"""What a reader leaves out. A file may have thousands of one kind, and they share one warning."""

from collections import defaultdict

from morphpose._base.messages import listed
from morphpose._formats.source import Source


class Omissions:
    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, kind: str, name: str) -> None:
        """`kind` is a plural, such as "lines"; `name` is that of one, or of what holds it."""
        self._names[kind][name] = None

    def report(self, source: Source) -> None:
        for kind, names in self._names.items():
            source.warn(f"{kind} were left out: {listed(names)}")
            source.lose(kind)
