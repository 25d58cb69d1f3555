"""The panels on Report."""
