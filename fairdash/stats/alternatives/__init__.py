"""Whether a smaller gap was within reach."""
