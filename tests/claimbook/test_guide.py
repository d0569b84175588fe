import re
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "chapters/reference/adding-a-claim.md"


def test_the_guide_to_adding_a_claim_works_as_written():
    (example,) = re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    assert names["trace"].record.verdict == "proved"
