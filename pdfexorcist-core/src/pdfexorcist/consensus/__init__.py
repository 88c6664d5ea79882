"""The vote: alignment of readings with cells, the majority count and the verdict."""
