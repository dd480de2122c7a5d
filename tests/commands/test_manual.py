import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))
SOURCE = ("app", "core", "ui", "resources", "packaging", "tests", ".ci")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The names that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return [link for link in re.findall(r"\]\(([^)]+)\)", prose(page)) if "://" not in link]


def exists(link, origin):
    path, _, anchor = link.partition("#")
    target = origin.parent / path if path else origin
    return target.is_file() and (not anchor or anchor in anchors(target))


def test_every_link_leads_to_a_file_and_a_heading():
    found = [(page, link) for page in (README, *PAGES) for link in links(page)]
    assert found
    assert [f"{page.name}: {link}" for page, link in found if not exists(link, page)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES} - set(links(README)) == set()


def test_every_page_that_the_source_names_exists():
    files = [file for folder in SOURCE for file in (ROOT / folder).rglob("*") if file.is_file()]
    found = [
        (file, name.decode())
        for file in files
        for name in re.findall(rb"\bdocs/[\w-]+\.md(?:#[\w-]+)?", file.read_bytes())
    ]
    assert found
    assert [f"{file.relative_to(ROOT)}: {name}" for file, name in found if not exists(name, README)] == []
