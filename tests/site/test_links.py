from functools import cache
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup


@cache
def links_and_anchors(path):
    soup = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    return {a["href"] for a in soup.select("a[href]")}, {tag["id"] for tag in soup.select("[id]")}


def is_dead(page, link):
    parts = urlsplit(link)
    if parts.scheme:
        return False
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    if not link or not target.is_file():
        return True
    return bool(parts.fragment) and unquote(parts.fragment) not in links_and_anchors(target)[1]


def test_no_link_within_the_site_is_dead(site):
    pages = list(site.glob("chapters/**/*.html"))
    links = [(page, link) for page in pages for link in links_and_anchors(page)[0]]
    assert len(links) > len(pages) > 0
    assert [(page.name, link) for page, link in links if is_dead(page, link)] == []


def test_each_claim_is_where_its_record_says(site, claims):
    assert [id for id, claim in claims.items() if is_dead(site / "index.html", claim["url"])] == []


def test_equation_numbers_link_to_their_equations(site):
    links, _ = links_and_anchors(site / "chapters/thesis/2-2-balance.html")
    assert "2-1-polished-tail.html#equation-2-12" in links
