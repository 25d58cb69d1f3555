"""XGBoost, for the modules that train with it. Import them only where they are used.

Where the library cannot be loaded, importing this raises `UndefinedError`, so that the measure in hand is skipped with
the remedy and the rest of the audit goes on.
"""

from fairdash.errors import UndefinedError
from fairdash.stats.runtime.xgboost_remedy import XGBOOST_REMEDY

try:
    import xgboost
# XGBoost's own error, for a compiled library that will not load, is a kind of ValueError.
except (ImportError, OSError, ValueError) as error:
    raise UndefinedError(f"Needs XGBoost, which cannot be loaded on this computer. {XGBOOST_REMEDY}") from error

__all__ = ["xgboost"]
