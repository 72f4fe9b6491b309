"""The column by which a table that we wrote says how to read it."""

import re

VERSION = 1
#: Its cells hold the reading of left-out items. Where it is present, names are taken exactly.
STATED_COLUMN = f"unranked (rankgauge {VERSION})"
STATED_PATTERN = re.compile(r"unranked \(rankgauge (\d+)\)", re.IGNORECASE)
CLUSTER_COLUMN = "cluster"
