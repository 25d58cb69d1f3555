"""What would mislead, found before any figure."""
