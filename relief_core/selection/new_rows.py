"""New rows, labelled or not, go the way that the training rows went."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from relief_core.runtime.errors import DataError
from relief_core.runtime.wording import listed
from relief_core.samples.encoding import Encoding
from relief_core.samples.inputs import check_same_order, covariate_frame
from relief_core.samples.study import Study
from relief_core.selection.preparation import Steps


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """The training table's encoding, and the steps that were fitted to it."""

    encoding: Encoding
    steps: Steps

    def read(self, X: Any, covariates: Any, features: np.ndarray) -> np.ndarray:
        """Return prepared values, of which those of `features` are sure to be right."""
        return self.steps.apply(*self.encode(X, covariates, features))

    def encode(
        self, X: Any, covariates: Any, features: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the values and the covariates. The latter may also be columns of `X`."""
        X, given = self._parts(X, covariates)
        try:
            values = self.encoding.apply(X, self.steps.inputs(features))
        except DataError as error:
            if self.steps.normaliser is None or "lacks" not in str(error):
                raise
            raise DataError(f"{error} Normalising a sample needs them all.") from None
        if self.steps.adjustment is None:
            return values, None
        known = self.steps.adjustment.basis.encoding
        if len(given) != len(values):
            raise DataError(f"X has {len(values)} rows but covariates has {len(given)}.")
        return values, known.apply(given, np.arange(known.n_features), "covariate")

    def unseen(self, X: Any, covariates: Any, features: np.ndarray) -> dict[str, list[object]]:
        """Return, by column, the categories that the training rows did not have."""
        X, given = self._parts(X, covariates)
        levels = self.encoding.unseen(X, features)
        if self.steps.adjustment is None:
            return levels
        known = self.steps.adjustment.basis.encoding
        return levels | known.unseen(given, np.arange(known.n_features))

    def _parts(self, X: Any, covariates: Any) -> tuple[Any, Any]:
        if isinstance(X, Study):
            X, covariates = X.X, X.covariates if covariates is None else covariates
        if covariates is not None:
            check_same_order(X, covariates, "covariates")
            return X, covariate_frame(covariates)
        if self.steps.adjustment is not None and not hasattr(X, "columns"):
            names = self.steps.adjustment.basis.encoding.names
            raise DataError(f"The features were adjusted for {listed(names)}. Pass covariates.")
        return X, X

    def select(self, columns: np.ndarray) -> "Preprocessor":
        return Preprocessor(self.encoding.select(columns), self.steps.select(columns))
