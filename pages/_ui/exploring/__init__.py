"""What every page of evidence offers: slices, the people behind a figure, and exhibits."""
