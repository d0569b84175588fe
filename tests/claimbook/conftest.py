import pytest

from claimbook import Claim


@pytest.fixture
def claim():
    return Claim("lemma-9.1", "A trial", "Something holds.", has_proof=False)
