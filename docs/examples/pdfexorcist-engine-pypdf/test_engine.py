from pdfexorcist.testing import check_engine


def test_conforms():
    check_engine("pdfexorcist_engine_pypdf")
