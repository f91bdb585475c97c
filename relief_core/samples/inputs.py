"""From what a caller passes, a `Dataset` or `X, y`, to checked `Samples`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import counted, listed
from relief_core.samples.encoding import encode_features, refuse_infinite
from relief_core.samples.samples import Covariates, Reserve, Samples
from relief_core.samples.study import Study
from relief_core.samples.targets import as_target

# Rules of thumb for a small experiment, which gets limma's moderated test.
_WIDE = 100  # features, from which that test estimates its prior of the variances
_FEW_SUBJECTS = 48  # with more, the test on ranks is relied on
_FEW_VALUES = 20  # in the whole table; genotypes and scores have fewer, and intensities more


def as_samples(
    X: Any, y: Any = None, groups: Any = None, task: str | None = None, covariates: Any = None
) -> Samples:
    """Check and encode a caller's input. `Samples` pass through, with what they remember."""
    if isinstance(X, Samples):
        return X
    holds_counts = False
    order = None
    study = X if isinstance(X, Study) else None
    has_other_design = groups is not None or covariates is not None
    if covariates is not None:
        _refuse_gaps(covariate_frame(covariates))
    if isinstance(X, Study):
        if y is not None:
            raise DataError("A Dataset brings its own target. Pass it alone, or pass X and y.")
        groups = X.groups if groups is None else groups
        covariates = X.covariates if covariates is None else covariates
        order = None if X.order is None else X.order.to_numpy(float)
        task = task or X.task
        holds_counts = X.holds_counts
        X, y = X.X, X.y
    for name, other in (("y", y), ("groups", groups), ("covariates", covariates)):
        check_same_order(X, other, name)
    values, encoding = encode_features(X)
    if len(values) < 3:
        raise DataError(f"The table has {counted(len(values), 'sample')}; at least 3 are needed.")
    target = as_target(y, task)
    if len(target.values) != len(values):
        raise DataError(f"X has {len(values)} rows but y has {len(target.values)} labels.")
    samples = Samples(
        np.ascontiguousarray(values) if isinstance(X, pd.DataFrame) else values,
        encoding.nominal,
        encoding,
        target,
        None if groups is None else group_codes(groups, len(values)),
        None if covariates is None else encode_covariates(covariates, len(values)),
        holds_counts,
        order,
    )
    if study is not None and study.sampling_weights is not None and target.has_classes:
        # The reserve has no part in a design that is given beside its table.
        reserve = None if has_other_design else _reserve(study, samples)
        samples = replace(samples, target=target.sampled(study.sampling_weights), reserve=reserve)
    infinite = (samples.bounds.low == -np.inf) | (samples.bounds.high == np.inf)
    if infinite.any():
        refuse_infinite(infinite, samples.names)
    return replace(samples, is_small_experiment=True) if _is_small_experiment(samples) else samples


def _reserve(study: Study, samples: Samples) -> Reserve | None:
    """Encode the reserve as the sample was."""
    rows = study.reserve
    if rows is None or study.hosts is None:
        return None
    covariates = None
    if samples.covariates is not None:
        encoding = samples.covariates.encoding
        covariates = encoding.apply(rows.covariates, np.arange(encoding.n_features), "covariate")
    return Reserve(
        samples.encoding.apply(rows.X, np.arange(samples.n_features), "feature"),
        samples.target.encode_like(rows.y).values,
        covariates,
        None if rows.order is None else rows.order.to_numpy(float),
        np.arange(len(study.hosts)),
        study.hosts,
    )


def _refuse_gaps(covariates: pd.DataFrame) -> None:
    """A row with a missing covariate keeps its effect, which could then pass as a finding."""
    gaps = covariates.select_dtypes("number").isna()
    if gaps.any(axis=None):
        raise DataError(
            f"{counted(gaps.any(axis=1).sum(), 'row')} cannot be adjusted, for a gap in the "
            f"covariate {listed(gaps.columns[gaps.any()])}. Leave such rows out."
        )


def _is_small_experiment(samples: Samples) -> bool:
    """A wide table of measurements, with so few subjects that ranks have little power."""
    if (
        samples.n_features < _WIDE
        or samples.order is not None
        or not samples.target.has_linear_test
    ):
        return False
    units = samples.units
    target = samples.target
    n_subjects = len(np.unique(units))
    if n_subjects > _FEW_SUBJECTS:
        return False
    # A cell is a subject in one class. In a paired design most subjects have two.
    n_cells = len(np.unique(units * samples.n_rows + target.codes))
    is_paired = target.has_classes and n_cells >= 1.5 * n_subjects
    if n_cells > _FEW_SUBJECTS or not (n_cells == n_subjects or is_paired):
        return False
    measured = samples.values[:, samples.is_measured]
    is_mostly_measured = measured.shape[1] >= max(_WIDE, samples.bounds.varying.sum() / 4)
    return bool(is_mostly_measured and len(np.unique(measured[~np.isnan(measured)])) > _FEW_VALUES)


def after_data(X: Any, y: Any, following: Any, name: str) -> tuple[Any, Any]:
    """Return `y` and the argument after it, for both `f(X, y, arg)` and `f(dataset, arg)`."""
    if following is None and isinstance(X, Study | Samples):
        y, following = None, y
    if following is None:
        raise TypeError(f"The argument {name} is missing.")
    return y, following


def check_same_order(X: Any, other: Any, name: str) -> None:
    """Rows are paired by position. With the same index in another order, that may not be meant."""
    if not (isinstance(X, pd.DataFrame) and isinstance(other, pd.Series | pd.DataFrame)):
        return
    own = X.index
    theirs = other.index
    if len(own) == len(theirs) and not own.equals(theirs) and own.isin(theirs).all():
        raise DataError(
            f"{name} has the index of X in another order. To pair the rows by index, pass "
            f"{name}.loc[X.index]; to pair them by position, pass {name}.to_numpy()."
        )


def covariate_frame(covariates: Any) -> pd.DataFrame:
    return pd.DataFrame(covariates).infer_objects()


def encode_covariates(covariates: Any, n_rows: int) -> Covariates | None:
    frame = covariate_frame(covariates)
    if not frame.shape[1]:
        return None
    if len(frame) != n_rows:
        raise DataError(f"X has {n_rows} rows but covariates has {len(frame)}.")
    values, encoding = encode_features(frame)
    refuse_infinite(np.isinf(values).any(axis=0), encoding.names)
    return Covariates(np.array(values, float), encoding)


def group_codes(groups: Any, n_rows: int) -> np.ndarray:
    codes = pd.factorize(pd.Series(np.asarray(groups).ravel()), sort=True)[0]
    if len(codes) != n_rows:
        raise DataError(f"X has {n_rows} rows but groups has {len(codes)} entries.")
    alone = codes < 0  # a row without a group is its own
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    if codes.max() == 0:
        raise DataError("All rows are in one group. Choose a column with several, or none.")
    return codes
