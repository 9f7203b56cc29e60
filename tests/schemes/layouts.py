"""Layouts of keys for the tests."""

import itertools

import numpy as np


def scattered(rng, count, dims=2):
    """Keys in [-1, 1], at random but never crowded."""
    side = int(np.ceil((2 * count) ** (1 / dims))) + 1
    cells = np.unravel_index(rng.choice(side**dims, count, replace=False), (side,) * dims)
    return (np.column_stack(cells) + rng.uniform(0.2, 0.8, (count, dims))) * 2 / side - 1


def grid(side, dims=2):
    return np.array(list(itertools.product(np.linspace(-1, 1, side), repeat=dims)))


def ring(count):
    angles = np.arange(count) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


def within(rng, sites, count):
    """Points inside the hull of the keys."""
    return rng.dirichlet(np.full(len(sites), 2 / len(sites)) + 0.1, count) @ sites
