"""Gaps between groups that were never recorded."""

from fairdash.views.gaps.estimated import ESTIMATED
from pages._ui.evidence import open_page, require, show_section

audit = open_page("Estimated groups", "Does the method of estimating change a gap?", ESTIMATED.metrics)
require(audit, *ESTIMATED.metrics)
show_section(ESTIMATED, audit)
