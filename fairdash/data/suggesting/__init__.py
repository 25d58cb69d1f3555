"""A first guess at the set-up, for the auditor to confirm."""
