"""Every page, in a real browser."""

from pathlib import Path

import pytest

from claimbook.site.browser import open_typeset

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    path.relative_to(ROOT).with_suffix(".html").as_posix()
    for path in (ROOT / "chapters").rglob("*")
    if path.suffix in (".md", ".ipynb") and ".ipynb_checkpoints" not in path.parts
)

BAD_TEX = """() => {
  const article = document.querySelector("article");
  const errors = article.querySelectorAll('mjx-merror, [data-mjx-error], mtext[mathcolor="red"]');
  const prose = article.cloneNode(true);
  prose.querySelectorAll("pre, code, mjx-container").forEach((node) => node.remove());
  const untypeset = prose.textContent.match(/.{0,30}(\\$|\\\\[a-z(\\[]).{0,30}/g) ?? [];
  return [...[...errors].map((node) => node.textContent), ...untypeset];
}"""


@pytest.mark.parametrize("name", PAGES)
def test_page_reads_well_on_a_phone(page, address, name):
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("response", lambda response: response.status < 400 or faults.append(response.url))
    open_typeset(page, f"{address}/{name}")
    page.eval_on_selector_all("details", "all => all.forEach(d => d.open = true)")
    assert faults == []
    assert page.evaluate(BAD_TEX) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.querySelectorAll('article img')].every(i => i.alt.trim())")


def test_bad_tex_would_be_seen(page, address):
    open_typeset(page, f"{address}/chapters/index.html")
    page.evaluate(r"""async () => {
      const html = '<p class="math">\\(\\nosuchmacro\\) \\(x^1^2\\) $y</p>';
      document.querySelector("article").insertAdjacentHTML("beforeend", html);
      await MathJax.typesetPromise();
    }""")
    found = " ".join(page.evaluate(BAD_TEX))
    assert all(sign in found for sign in ("nosuchmacro", "Double exponent", "$y"))
