"""The local web application of `pdfexorcist review`."""
