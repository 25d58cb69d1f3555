"""Who fares worse: groups set against each other on a decision or an amount."""
