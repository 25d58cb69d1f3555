"""Recomputing a saved result, and saying whether it stands."""
