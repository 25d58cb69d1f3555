"""The brief and the full report, as PDF or Word."""
