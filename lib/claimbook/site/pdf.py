"""Print the one-page build of the book: ``python -m claimbook.site.pdf PAGE PDF``."""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from claimbook.site.browser import launch, open_typeset

FOOTER = '<div style="width:100%;text-align:center;font-size:8px" class="pageNumber"></div>'


def print_book(source: Path, target: Path) -> None:
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.set_default_timeout(0)
        page.emulate_media(media="print", color_scheme="light")
        open_typeset(page, source.resolve().as_uri())
        page.eval_on_selector_all(".tag_solution details", "all => all.forEach(d => d.open = true)")
        page.pdf(
            path=target,
            format="A4",
            scale=0.8,
            margin={"top": "18mm", "right": "18mm", "bottom": "18mm", "left": "18mm"},
            print_background=True,
            outline=True,
            tagged=True,
            display_header_footer=True,
            header_template="<span></span>",
            footer_template=FOOTER,
        )


if __name__ == "__main__":
    print_book(*map(Path, sys.argv[1:]))
