"""From the files as they were produced to the one table whose columns take roles."""

from fairdash.data.preparing.further_files import files_named
from fairdash.data.preparing.steps import columns_to_choose_from, needs_whole_file, prepare_table

__all__ = ["columns_to_choose_from", "files_named", "needs_whole_file", "prepare_table"]
