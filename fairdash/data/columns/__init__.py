"""What a column's cells mean, whatever role it is given."""
