"""Print the built site as one PDF: ``python -m claimbook.site.pdf``, from the book's root.

Pages are printed one by one and then bound: as a single page, the book is too much for a browser.
"""

import io
from pathlib import Path
from urllib.parse import urldefrag

from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject

from claimbook.site.browser import launch, open_typeset

# Chromium records where an anchor lands only if its own page links to it.
PREPARE = """() => {
  for (const fold of document.querySelectorAll(".tag_solution details")) {
    fold.replaceWith(...fold.querySelectorAll(".cell_input, .cell_output"));
  }
  for (const target of document.querySelectorAll(".cb-statement, [id^=equation-]")) {
    target.append(Object.assign(document.createElement("a"), { href: `#${target.id}` }));
  }
  const next = document.querySelector("link[rel=next]");
  return [document.querySelector("article h1").firstChild.textContent, next?.href];
}"""
SHEET = """
@page {{ size: A4; margin: 18mm }}
@page {{ @bottom-center {{ content: counter(page); font: 9pt sans-serif }} }}
@page :first {{ counter-set: page {first} }}
"""


def _print(page: Page, first_sheet: int) -> PdfReader:
    page.add_style_tag(content=SHEET.format(first=first_sheet))
    printed = page.pdf(scale=0.75, print_background=True, prefer_css_page_size=True)
    return PdfReader(io.BytesIO(printed))


def _link_within(book: PdfWriter, sheets: dict[str, int]) -> None:
    """Point links between the site's files at sheets of the book."""
    for sheet in book.pages:
        for annotation in sheet.annotations or []:
            link: DictionaryObject = annotation.get_object()
            address = link.get("/A", {}).get("/URI", "")
            if address.startswith("file:"):
                del link["/A"]
                target = sheets.get(address, sheets.get(urldefrag(address).url))
                if target is not None:
                    place = [book.pages[target].indirect_reference, NameObject("/Fit")]
                    link[NameObject("/Dest")] = ArrayObject(place)


def print_book(front: Path, target: Path) -> None:
    """Follow the site's "next" links from its front page."""
    book, sheets = PdfWriter(), {}
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(color_scheme="light")
        page.set_default_timeout(300_000)
        address = front.resolve().as_uri()
        while address:
            open_typeset(page, address)
            title, following = page.evaluate(PREPARE)
            start = sheets[address] = len(book.pages)
            chapter = _print(page, start + 1)
            for anchor, place in chapter.named_destinations.items():
                offset = chapter.get_destination_page_number(place) or 0
                sheets[f"{address}#{anchor.lstrip('/')}"] = start + offset
            book.append(chapter, outline_item=title)
            print(f"page {start + 1}: {title}", flush=True)
            address = following
    _link_within(book, sheets)
    book.add_metadata({"/Title": book.outline[0].title})  # type: ignore[union-attr]
    book.write(target)


if __name__ == "__main__":
    print_book(Path("_build/html/chapters/index.html"), Path("_build/book.pdf"))
