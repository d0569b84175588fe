"""What moves without a kernel. The site is opened from disk."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("rank", range(3))
def test_explorer_follows_keyboard_and_touch(page, site, rank):
    page.goto((site / "chapters/explore.html").as_uri())
    explorer = page.locator(".cb-explorer").nth(rank)
    picture = explorer.locator(".cb-panels")
    for slider in explorer.get_by_role("slider").all():
        frames = [picture.inner_html()]
        slider.press("End")
        frames.append(picture.inner_html())
        slider.tap(position={"x": 8, "y": 18})
        frames.append(picture.inner_html())
        assert len(set(frames)) == 3
        assert "NaN" not in "".join(frames)


def test_explorers_have_still_pictures_without_scripts(browser, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((site / "chapters/explore.html").as_uri())
        expect(page.locator(".cb-explorer img:visible")).to_have_count(3)


def test_claims_table_filters(page, site, claims):
    page.goto((site / "chapters/claims.html").as_uri())
    for column, choice in {"Verdict": "corrected", "Source": "thesis", "Evidence": "exact"}.items():
        page.select_option(f"select[name={column}]", choice)
    expected = [
        claim
        for claim in claims.values()
        if (claim["verdict"], claim["source"]) == ("corrected", "thesis")
        and any(check["evidence"] == "exact" for check in claim["checks"])
    ]
    assert expected
    expect(page.locator(".cb-claims tbody tr:visible")).to_have_count(len(expected))


def test_map_leads_to_a_claim(page, site):
    page.goto((site / "chapters/map.html").as_uri())
    page.locator('.cb-map a[href$="#lemma-2-43"]').first.click()
    expect(page.locator("#lemma-2-43")).to_contain_text("Used by", timeout=60_000)


def test_searching_a_number_finds_the_lemma(page, site):
    page.goto((site / "search.html").as_uri() + "?q=2.43")
    expect(page.locator("ul.search a").first).to_contain_text("Lemma 2.43", timeout=60_000)
