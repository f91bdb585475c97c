"""What happens once, when the server starts."""

import asyncio
import gc
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from relief_core.ui import controls, internals, session


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    # The kernels use every core already. Idle BLAS threads would only spin beside them.
    threadpool_limits(1, "blas")
    # Streamlit collects garbage after each run, and the page would wait while it goes through
    # everything that the libraries have imported.
    gc.freeze()
    internals.prepare_uploads(controls.project_limit())
    # numba compiles one kernel at a time, so in this process the pages would wait for it.
    command = [sys.executable, "-m", "relief_core.project.warm_up"]
    warm_up = subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.DEVNULL)
    expiry = asyncio.create_task(_expire())
    yield
    expiry.cancel()
    warm_up.terminate()


async def _expire() -> None:
    """Kept work must go when its time is up, also on a server that nobody visits."""
    while True:
        await asyncio.sleep(60)
        session.store.expire()
