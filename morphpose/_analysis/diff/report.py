"""The result of `diff`, and its page."""

import base64
import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image

from morphpose._analysis.checks.findings import Finding
from morphpose._analysis.checks.report import CheckReport
from morphpose._analysis.diff.changes import Change
from morphpose._analysis.diff.pairing import Pairing
from morphpose._analysis.diff.pictures import SIZE, pictures_of
from morphpose._base.messages import one_line
from morphpose._base.progress import progress

STYLE = """
body { max-width: 1120px; margin: auto; padding: 16px; color: #1f2633; font: 15px/1.4 system-ui, sans-serif }
h2 { margin-top: 32px; font-size: 19px }
h3 { margin: 0; font-size: 15px }
h2, h3, p { overflow-wrap: anywhere }
article { margin: 12px 0; padding: 8px 12px; border-left: 4px solid #9aa3b5; background: #f6f7fa }
article.error { border-color: #d92d3a }
article.warning { border-color: #e8a013 }
article p { margin: 4px 0 8px }
article div { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 8px }
figure { margin: 0; color: #566074; font-size: 13px; text-align: center }
img { width: 100%; height: auto }
"""


@dataclass(frozen=True)
class PicturedFinding(Finding):
    """A finding that keeps what its pictures need."""

    source: tuple[Pairing, Change] = field(kw_only=True, repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class DiffReport(CheckReport):
    """The findings of `diff`. It is a `CheckReport` that can also draw them.

    Examples
    --------
    >>> import morphpose as mp
    >>> report = mp.diff(mp.samples.fish(), mp.samples.fish().replace(meters_per_unit=100))
    >>> report.ok, report.to_html()[:15]
    (False, '<!DOCTYPE html>')
    """

    def to_html(self) -> str:
        """Make a page that shows each finding before, after and as a heat map.

        Returns
        -------
        str
            One HTML document, which holds its pictures and loads nothing.
        """
        return page_of([self])


def page_of(reports: Sequence[CheckReport]) -> str:
    failed = sum(not report.ok for report in reports)
    lines = [
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>morphpose diff</title><link rel="icon" href="data:,"><style>{STYLE}</style>',
        f"<h1>{failed:,} of {len(reports):,} failed</h1>" if len(reports) > 1 else "",
    ]
    for report in progress(
        sorted(reports, key=lambda report: (report.ok, not report.findings)), len(reports), "file"
    ):
        lines.append(f"<h2>{_text(report._verdict())}</h2>")
        for finding in report:
            title = _text(f"{finding.severity} [{finding.code}] {finding.place}")
            lines.append(
                f'<article class="{finding.severity}"><h3>{title}</h3><p>{_text(finding.message)}</p>'
            )
            lines.append(f"<div>{''.join(_figures(finding))}</div></article>")
    return "\n".join([*lines, "</html>\n"])


def _figures(finding: Finding) -> Iterator[str]:
    if not isinstance(finding, PicturedFinding):
        return
    pictures, legend = pictures_of(*finding.source)
    after = "after, at the old size" if finding.code == "size" else "after"
    for picture, caption in zip(pictures, ("before", after, f"heat map: {legend}"), strict=True):
        Image.fromarray(picture[..., :3]).save(file := BytesIO(), "JPEG", quality=88, subsampling=0)
        source = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
        image = f'<img src="{source}" alt="{caption}" width="{SIZE[0]}" height="{SIZE[1]}">'
        yield f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def _text(text: str) -> str:
    return html.escape(one_line(text))
