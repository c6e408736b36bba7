"""The Markdown that the comment and the report share."""

from matrixaudit.audit import Report
from matrixaudit.findings import Finding, Location
from matrixaudit.output import markdown
from matrixaudit.tree import git


class Links:
    def __init__(self, report: Report, home: str | None, commit: str | None) -> None:
        """`home` is the repository's page. Without it or the commit, nothing is linked."""
        self._report = report
        is_known = home and commit and not git.ask(report.target.root, "rev-parse", "--show-prefix")
        self._files_url = f"{home}/blob/{commit}" if is_known else None

    def place(self, location: Location) -> str:
        return markdown.place(location, self._url_for(location))

    def finding(self, finding: Finding) -> str:
        return markdown.finding(finding, files_url=self._url_for(finding.location, *finding.trace))

    def _url_for(self, *locations: Location) -> str | None:
        """A called workflow may lie in another repository."""
        are_here = all(self._report.read(each.file) is not None for each in locations)
        return self._files_url if are_here else None


def folded(summary: str, text: str) -> str:
    """`summary` is not escaped, so it holds our own words only."""
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"
