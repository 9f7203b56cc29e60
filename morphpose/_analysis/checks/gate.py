"""Which findings count: the severity that fails, the codes to ignore, and the file of accepted findings."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from morphpose._analysis.checks.findings import SEVERITIES, Finding, Severity
from morphpose._analysis.checks.report import CheckReport
from morphpose._base.arguments import check_choice
from morphpose._base.errors import FormatError, located
from morphpose._base.files import PathLike, protecting_inputs, read_bytes, write_bytes
from morphpose._base.messages import one_line
from morphpose._formats.common.json_text import parse_json


class Entry(msgspec.Struct, frozen=True, order=True, omit_defaults=True):
    """An accepted finding. It has names but no numbers, so that it outlasts a new export of the asset."""

    file: str
    code: str
    place: str
    severity: Severity  # the finding is accepted unless it gets worse
    message: str = ""  # only where the place doesn't tell findings apart, or the size of a change matters
    reason: str = ""  # the user's own note


class AcceptedFile(msgspec.Struct, forbid_unknown_fields=True):
    accepted: list[Entry]


@dataclass(frozen=True)
class Gate:
    fail_on: Severity
    ignored: frozenset[str]
    path: Path | None  # of the accepted findings
    is_exact: bool  # an entry accepts only a finding with the same message
    is_updating: bool  # every finding is accepted, for `save` to write
    _entries: dict[str, dict[Entry, Entry]] = field(default_factory=dict)  # by file, and by `_identity`

    @staticmethod
    def of(
        codes: Collection[str],
        fail_on: Severity,
        ignore: Collection[str],
        accept: PathLike | None,
        *,
        is_exact: bool = False,
        is_updating: bool = False,
    ) -> Gate:
        check_choice(fail_on, "fail_on", SEVERITIES)
        ignored = [ignore] if isinstance(ignore, str) else list(ignore)
        for code in ignored:
            check_choice(code, "a code to ignore", codes)
        path = None if accept is None else Path(accept)
        gate = Gate(fail_on, frozenset(ignored), path, is_exact, is_updating)
        for entry in _read(path) if path and (path.exists() or not is_updating) else ():
            gate._entries.setdefault(entry.file, {})[_identity(entry)] = entry
        return gate

    def file_key(self, path: PathLike) -> str:
        """What the entries call a file: its path from theirs, so that they hold from any current folder."""
        return (
            Path(os.path.relpath(Path(path).resolve(), self.path.resolve().parent)).as_posix()
            if self.path
            else ""
        )

    def report(self, name: str, file: str, findings: Iterable[Finding]) -> CheckReport:
        """The findings that count, the worst first. `file` is what the entries call their asset."""
        found = [(each, self._entry(file, each)) for each in findings if each.code not in self.ignored]
        found.sort(key=lambda pair: SEVERITIES.index(pair[0].severity))
        known = self._entries.get(one_line(file), {})
        if self.is_updating:
            known = self._entries[one_line(file)] = {
                (key := _identity(entry)): msgspec.structs.replace(entry, reason=known.get(key, entry).reason)
                for _, entry in reversed(found)
            }
        kept = [each for each, entry in found if not _covers(known.get(_identity(entry)), entry)]
        return CheckReport(name, tuple(kept), self.fail_on, len(found) - len(kept))

    def save(self) -> None:
        """Write the entries, one to a line. Those of files that weren't looked at are kept."""
        assert self.path
        entries = sorted(entry for of_file in self._entries.values() for entry in of_file.values())
        lines = b",\n".join(
            b"  " + msgspec.json.format(msgspec.json.encode(entry), indent=0) for entry in entries
        )
        with protecting_inputs(False):
            write_bytes(self.path, b'{"accepted": [\n' + lines + b"\n]}\n")

    def _entry(self, file: str, finding: Finding) -> Entry:
        names = {kind: value for kind, value in finding.where.items() if isinstance(value, str)}
        place = one_line(Finding("", "info", "", names).place)
        message = one_line(finding.message) if self.is_exact or not names else ""
        return Entry(one_line(file), finding.code, place, finding.severity, message)


def _identity(entry: Entry) -> Entry:
    return msgspec.structs.replace(entry, severity="info", reason="")


def _covers(accepted: Entry | None, found: Entry) -> bool:
    return accepted is not None and SEVERITIES.index(accepted.severity) <= SEVERITIES.index(found.severity)


def _read(path: Path) -> list[Entry]:
    with located(path):
        try:
            return msgspec.convert(parse_json(read_bytes(path)), AcceptedFile).accepted
        except msgspec.ValidationError as error:
            raise FormatError(f"not a file of accepted findings: {error}") from None
