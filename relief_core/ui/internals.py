"""Every use of the private parts of Streamlit and Starlette."""

import sys
from functools import cache

from starlette.formparsers import MultiPartParser
from streamlit import config, runtime
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile
from streamlit.web.cli import main as command_line

__all__ = [
    "UploadedFile",
    "command_line",
    "file_limit",
    "prepare_uploads",
    "release",
    "remove_downloads",
]


@cache
def file_limit() -> int:
    """Return the megabytes that one file may have, as the server was configured."""
    return int(config.get_option("server.maxUploadSize"))


def prepare_uploads(most_megabytes: int) -> None:
    """Keep uploads in memory, out of the temporary folder, and let the largest one through."""
    MultiPartParser.spool_max_size = sys.maxsize
    config.set_option("server.maxUploadSize", most_megabytes)


def release(file: UploadedFile) -> None:
    """Streamlit would hold every upload until the browser tab closes."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def remove_downloads(file_names: set[str]) -> None:
    """Streamlit would serve a file that was downloaded until its second sweep for unused ones."""
    if not runtime.exists():
        return
    manager = runtime.get_instance().media_file_mgr
    storage = manager._storage
    assert isinstance(storage, MemoryMediaFileStorage)
    with manager._lock:
        for file_id, file in list(storage._files_by_id.items()):
            if file.filename in file_names:
                manager._delete_file(file_id)
