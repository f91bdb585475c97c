"""The models that turn features into predictions. Each is a class, with a place in `MODELS`."""

from relief_core.prediction.models.base import Model, Options
from relief_core.prediction.models.cox import Cox
from relief_core.prediction.models.forest import RandomForest
from relief_core.prediction.models.from_sklearn import LogisticByLabel
from relief_core.prediction.models.knn import KNN
from relief_core.prediction.models.linear import Discriminant, Logistic, RidgeRegression
from relief_core.prediction.models.svm import SupportVectors
from relief_core.samples.targets import Target

__all__ = ["MODELS", "Model", "Options", "key_of", "models_for"]

# By the key that a saved panel holds. Of those with one name, the first that suits a target counts.
MODELS: dict[str, type[Model]] = {
    "knn": KNN,
    "svm": SupportVectors,
    "logistic": Logistic,
    "ridge": RidgeRegression,
    "logistic by label": LogisticByLabel,
    "lda": Discriminant,
    "cox": Cox,
    "forest": RandomForest,
}


def key_of(model: Model) -> str:
    return next((key for key, kind in MODELS.items() if type(model) is kind), model.name)


def models_for(target: Target) -> dict[str, type[Model]]:
    """Return the models that suit a target, by the values of `model=`."""
    suiting = [kind for kind in MODELS.values() if kind.suits(target)]
    return {kind.name: next(own for own in suiting if own.name == kind.name) for kind in suiting}
