"""Connected components, against scipy's."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from chessrank.data import groups


@pytest.mark.parametrize("links", [0, 1, 100, 200, 400, 1500])
def test_components_are_scipys(links, monkeypatch):
    monkeypatch.setattr(groups, "BLOCK", 1)  # so that a block has as many links as there are nodes
    one, other = np.random.default_rng(links).integers(300, size=(2, links))
    matrix = coo_array((np.ones(links), (one, other)), shape=(300, 300))
    labels = connected_components(matrix, directed=False)[1]
    first_members = np.unique(labels, return_index=True)[1]
    assert np.array_equal(groups.component_roots(300, one, other), first_members[labels])
    sizes = np.bincount(groups.components(matrix.tocsr()))
    assert list(sizes) == sorted(np.bincount(labels), reverse=True)


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_long_chain_is_one_component(shuffled):
    chain = np.random.default_rng(0).permutation(100_000) if shuffled else np.arange(100_000)[::-1]
    assert not groups.component_roots(len(chain), chain[:-1], chain[1:]).any()
