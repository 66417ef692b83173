"""Has an agent write notes on the pages: one plan, one merge, and a closing pass that links terms."""
