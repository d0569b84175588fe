"""Imports run one way, in the order of the guide's table."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[2]


def imported_parts(path):
    """Leave out imports that serve annotations only."""
    package = ".".join(path.relative_to(ROOT / "lib").parent.parts)
    body = [node for node in ast.parse(path.read_text("utf-8")).body if type(node) is not ast.If]
    for node in ast.walk(ast.Module(body, [])):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "credsets")


def test_each_part_imports_only_those_listed_before_it():
    guide = (ROOT / "chapters/reference/engine.md").read_text("utf-8")
    table = guide.partition("| Part | Job |")[2].partition("\n\n")[0]
    order = re.findall(r"`(\w+)(?:\.py|/)`", "".join(re.findall(r"(?m)^\|[^|]*", table)))
    engine = ROOT / "lib/credsets"
    for path in set(engine.rglob("*.py")) - {engine / "__init__.py"}:
        part = path.relative_to(engine).parts[0].removesuffix(".py")
        assert set(imported_parts(path)) <= set(order[: order.index(part) + 1]), path
