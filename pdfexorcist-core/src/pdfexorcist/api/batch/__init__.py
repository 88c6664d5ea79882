"""Runs over many documents: input discovery, output files, resumption and Dask."""
