"""Columns in the roles that a plan gives them."""
