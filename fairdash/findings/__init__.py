"""An audit's figures as a short ranked list of plain sentences.

Topics supply `Evidence` (evidence.py), which is judged within one allowance (judging.py). The gaps worth telling
(choosing.py) each become one group's story (story.py), and those are put in order (ranking.py). Nothing here computes a
test or an interval.
"""

from fairdash.findings.finding import Finding, Kind
from fairdash.findings.ranking import findings

__all__ = ["Finding", "Kind", "findings"]
