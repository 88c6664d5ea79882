"""`pdfexorcist.open`: the page model, for callers that write their own heuristics."""
