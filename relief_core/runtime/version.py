"""The release. It stands here, since a checkout runs without being installed."""

VERSION = "0.4.0"
