"""Whether people who are alike are treated alike."""
