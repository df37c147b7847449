"""Every relative link in the docs and the READMEs leads to a real file and heading."""

import re

import pytest

from tests.harness.servers import ROOT

DOCS = sorted((ROOT / "docs").rglob("*.md"))
# Two folders deep reaches every README of the project, and none under node_modules.
READMES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("[a-z]*/README.md")),
    *sorted(ROOT.glob("[a-z]*/*/README.md")),
]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    return re.findall(r"\]\(([^):]+)\)", prose(page))


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", READMES + DOCS, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_anchors_resolve(page):
    assert [link for link in relative_links(page) if not resolves(page, link)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link for link in relative_links(ROOT / "README.md")}
    assert [page for page in DOCS if page not in linked] == []
