"""The form on Attributes."""
