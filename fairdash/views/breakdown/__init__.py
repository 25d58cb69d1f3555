"""Where and when a gap arises: segments, periods, stages and populations."""
