"""From people's values to estimates, intervals and tests, for every family of measures."""
