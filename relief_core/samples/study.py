"""Features and a target, with the design that must never be parted from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """What estimators and `validate` take from a `Dataset`, in place of `X, y`."""

    X: pd.DataFrame  # floats, and categoricals for the nominal columns
    y: pd.Series | pd.DataFrame  # a frame for several labels
    task: str  # the kind of target
    groups: pd.Series | None = None  # rows of one group are repeated measures
    covariates: pd.DataFrame | None = None  # what the features are adjusted for
    order: pd.Series | None = None  # each row's date or place in the run, if they are a series
    holds_counts: bool = False  # the numeric features are sequencing counts
    # If the rows were drawn from a larger table by class:
    sampling_weights: pd.Series | None = None  # how many of its rows each stands for
    reserve: "Study | None" = None  # more of its rows, which are only ever scored
    hosts: np.ndarray | None = None  # for each of those, the row here that it is held out with

    def warn_of_doubts(self) -> None:
        """Warn of an open question about the design, before a result depends on it."""

    @cached_property
    def cache_key(self) -> object:
        """A cache tells tables apart by identity, as their content is too large to compare."""
        return object()
