"""Worker processes, the plugin registry, the disk cache and atomic file writes."""
