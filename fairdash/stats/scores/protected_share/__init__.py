"""How much of a score protected attributes and their proxies explain (R²_prot), and what is left without it."""
