"""What may be published without disclosing anyone."""
