"""An audit as a whole: its set-up, its answer and its limits."""
