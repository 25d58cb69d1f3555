"""What a score carries of an attribute, at every cutoff and once that is taken out."""
