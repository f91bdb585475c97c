"""What happens once, when the server starts."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from relief_core.evidence.comparison import agreement
from relief_core.evidence.validation import validate
from relief_core.prediction.panel import Panel
from relief_core.project import catalog
from relief_core.reading.examples import load_example
from relief_core.relief.explain import explain, suspects
from relief_core.samples.inputs import as_samples
from relief_core.selection.recipe import Recipe
from relief_core.ui import controls, internals, session

warm = threading.Event()  # the kernels of the default path are ready
warm.set()


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    # The kernels use every core already. Idle BLAS threads would only spin beside them.
    threadpool_limits(1, "blas")
    internals.prepare_uploads(controls.project_limit())
    warm.clear()
    threading.Thread(target=_warm_up, daemon=True).start()
    expiry = asyncio.create_task(_expire())
    yield
    expiry.cancel()


async def _expire() -> None:
    """Kept work must go when its time is up, also on a server that nobody visits."""
    while True:
        await asyncio.sleep(60)
        session.store.expire()


def _warm_up() -> None:
    """Compile the kernels, or load them from the disk, before the first click needs them."""
    try:
        wine, recipe = load_example("wine"), Recipe()
        samples = as_samples(wine.X, wine.y)
        validate(recipe, samples, cv=2)
        Panel().fit(wine)
    finally:
        warm.set()
    agreement(recipe, samples)
    explain(recipe.used_scorer, samples, None, 0)
    suspects(recipe.used_scorer, samples, None)
    gappy = wine.X.assign(code=wine.y.astype("category"), gap=np.where(wine.X.index % 2, 1, np.nan))
    for kind in catalog.suiting(catalog.VARIANTS, samples.target):
        replace(recipe, scorer=kind()).fit(gappy.assign(gap=gappy["gap"].cumsum()), wine.y)
    agreement(recipe.fit(gappy, wine.X.iloc[:, 0]), gappy, wine.X.iloc[:, 0])
