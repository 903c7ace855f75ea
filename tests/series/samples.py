"""Seeded series, each with the axes (time, channel)."""

import numpy as np

import simcli


def walks(count, shortest, longest=None, channels=1, seed=0):
    random = np.random.default_rng(seed)
    lengths = random.integers(shortest, (longest or shortest) + 1, count)
    return [random.normal(size=(length, channels)).cumsum(axis=0) for length in lengths]


def loaded(series):
    return simcli.load([np.transpose(each) for each in series], series=True)
