"""Panels that belong to one page of evidence."""
