"""Training of the structure network and of the arbiter between recognisers."""
