"""Independent recognisers, each from a page to table hypotheses."""
