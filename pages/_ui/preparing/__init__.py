"""The panels on Data."""
