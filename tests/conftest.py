import gc


def pytest_collection_finish():
    """Or each full collection goes through everything that the libraries have imported."""
    gc.freeze()
