"""What to tell someone whose XGBoost will not load. It stands apart so that saying so does not try to load it."""

XGBOOST_REMEDY = (
    "On a Mac it needs the OpenMP library: run “brew install libomp”. Elsewhere, install fairdash again. "
    "Then restart fairdash."
)
