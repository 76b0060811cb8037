"""Cepstra of the all-pole model that linear prediction fits to each frame."""

import numpy as np

from fixedpoint.tables import Floats


def predictors(frames: Floats, order: int) -> Floats:
    """The a[k] of x[n] = sum a[k] x[n - k], for k from 1, by Levinson and Durbin's recursion."""
    size = frames.shape[1]
    lags = [(frames[:, lag:] * frames[:, : size - lag]).sum(1) for lag in range(order + 1)]
    correlation = np.column_stack(lags)
    found = np.zeros((len(frames), order))
    error = correlation[:, 0] * (1 + 1e-12) + 1e-30  # Keeps a pure tone, and silence, finite.
    for k in range(order):
        predicted = (found[:, :k] * correlation[:, k:0:-1]).sum(1)
        reflection = (correlation[:, k + 1] - predicted) / error
        found[:, :k] -= reflection[:, None] * found[:, :k][:, ::-1]
        found[:, k] = reflection
        error = error * (1 - reflection**2)
    return found


def lpcc(frames: Floats, order: int) -> Floats:
    """c[n] = a[n] + sum over k < n of k / n c[k] a[n - k], for n from 1."""
    a = predictors(frames, order)
    cepstra = a.copy()
    for n in range(2, order + 1):
        k = np.arange(1, n)
        cepstra[:, n - 1] += (k / n * cepstra[:, k - 1] * a[:, n - k - 1]).sum(1)
    return cepstra
