"""Page analysis: the text layer, raster images and table structure."""
