"""Whether a legitimate factor explains a gap: strata, controls and outcomes."""
