"""Vector code, and the innermost loops that are written in it."""
