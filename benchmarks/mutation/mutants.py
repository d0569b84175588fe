"""A random draw of small changes to the engine's formulas, made by Cosmic Ray's operators."""

import ast
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator

# A sign, a product, an exponent, and a constant or index moved by one.
SWAPS = ["Add_Sub", "Sub_Add", "Mul_Div", "Div_Mul", "Pow_Mul"]
OPERATORS = [
    *(f"core/ReplaceBinaryOperator_{swap}" for swap in SWAPS),
    "core/ReplaceUnaryOperator_Delete_USub",
    "core/NumberReplacer",
]
WITHOUT_FORMULAS = {"inputs", "plotting.py", "datasets"}


@dataclass(frozen=True)
class Mutant:
    """``name`` depends on the changed line alone, so it outlives edits elsewhere."""

    name: str
    path: Path
    line: int
    operator: str
    occurrence: int

    def applied(self, source: str) -> str:
        return mutate_code(source, get_operator(self.operator)(), self.occurrence)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def _in_file(root: Path, path: Path) -> Iterator[Mutant]:
    source = (root / path).read_text("utf-8")
    lines, nodes = source.splitlines(), list(ast_nodes(get_ast(source)))
    seen: dict[tuple[str, str], int] = {}
    for name in OPERATORS:
        operator = get_operator(name)()
        starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
        for occurrence, (line, _) in enumerate(starts):
            key = lines[line - 1].strip(), name
            seen[key] = seen.get(key, 0) + 1
            yield Mutant(_digest(path.as_posix(), key, seen[key]), path, line, name, occurrence)


def population(root: Path) -> list[Mutant]:
    paths = [path.relative_to(root) for path in sorted(root.glob("lib/credsets/**/*.py"))]
    formulas = [path for path in paths if WITHOUT_FORMULAS.isdisjoint(path.parts)]
    return [mutant for path in formulas for mutant in _in_file(root, path)]


def draw(root: Path, mutants: list[Mutant], count: int, seed: int) -> list[Mutant]:
    """A uniform draw without replacement: the lowest tickets of a seeded lottery."""
    tickets = sorted(mutants, key=lambda mutant: _digest(seed, mutant.name))
    return list(islice((mutant for mutant in tickets if _is_a_change(root, mutant)), count))


def _is_a_change(root: Path, mutant: Mutant) -> bool:
    """Adding one to 1e50 leaves the same program."""
    source = (root / mutant.path).read_text("utf-8")
    return ast.dump(ast.parse(source)) != ast.dump(ast.parse(mutant.applied(source)))
