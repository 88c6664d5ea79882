"""The names of the formats and layouts that a result can be written in."""

FORMATS = ("csv", "xlsx", "parquet", "json", "md", "html")
LAYOUTS = ("table", "long", "cells", "stacked")
