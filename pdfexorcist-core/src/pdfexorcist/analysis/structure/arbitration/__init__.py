"""The vote on structure: score the recognisers' hypotheses and choose among them."""
