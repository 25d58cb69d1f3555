"""The wider catalogue of published measures."""
