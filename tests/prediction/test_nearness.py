import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from relief_core.prediction.kernel_sums import ScaledFeatures, in_lanes, nearness_sums
from relief_core.samples.inputs import as_samples


@pytest.mark.parametrize("sharpness", [1.0, 0.2])
@pytest.mark.parametrize("n_sums", [2, 4])
def test_the_sums_are_those_of_the_definition(n_sums, sharpness):
    rng = np.random.default_rng(0)
    numbers, kinds = rng.standard_t(2, (40, 70)), rng.choice(list("abc"), 40)
    numbers[3, 5] = np.nan
    z = (numbers - np.nanmean(numbers, axis=0)) / np.nanstd(numbers, axis=0)
    unlike = kinds[:, None] != kinds
    diffs = np.nan_to_num(np.minimum((z[:, None] - z) ** 2, 9) / 2, nan=1)
    diffs = np.dstack([diffs, unlike / unlike.mean()])[::3]

    samples = as_samples(pd.DataFrame(numbers).assign(kind=kinds), np.arange(40) % 2)
    pool = ScaledFeatures.of(samples, np.arange(71), np.arange(0, 40, 3), np.arange(40))
    weights = rng.random((len(diffs), n_sums, 40), np.float32)
    assert_allclose(np.dstack([pool.diffs(f)[:, :40] for f in range(71)]), diffs, atol=1e-5)
    sums = nearness_sums(pool, np.arange(2, 71), in_lanes(weights), sharpness)
    assert_allclose(sums, weights @ np.exp(-sharpness * diffs[..., 2:]), rtol=1e-4)
