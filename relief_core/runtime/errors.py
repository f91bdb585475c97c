"""The one error that users' data can cause."""


class DataError(ValueError):
    """Something is wrong with the user's data. The message names the place and the remedy."""


class LabelsNeeded(DataError):
    """The table was read, and lacks only the labels of its samples."""
