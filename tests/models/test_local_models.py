"""The real load and generate calls, on tiny models."""

import pytest
from chat_server import format_html_table
from pdfs import SALES

from pdfexorcist import ReadError
from pdfexorcist.runtime.registry import load_engine

BACKENDS = [("chandra", "cpu"), ("glmocr", "cpu"), ("glmocr", "mlx")]


@pytest.fixture(params=BACKENDS, ids="-".join)
def make_engine(request, monkeypatch, tmp_path):
    name, device = request.param

    def make_engine(**model):
        import tiny_models

        directory = (
            getattr(tiny_models, f"write_{name}_model")(tmp_path / "model", **model)
            if model
            else tmp_path
        )
        for key, value in {"MODEL": directory, "DEVICE": device, "MAX_TOKENS": 6}.items():
            monkeypatch.setenv(f"PDFEXORCIST_{name.upper()}_{key}", str(value))
        return load_engine(f"pdfexorcist_engine_{name}.engine")

    return make_engine


def test_an_answer_becomes_a_table_and_the_model_is_loaded_once(make_engine, page, tmp_path):
    engine = make_engine(answer=format_html_table(SALES))
    assert engine.ready
    assert engine.capability.single_instance
    assert engine.hooks.read_page(request=page()).tables == [SALES]
    (tmp_path / "model").rename(tmp_path / "gone")
    assert engine.hooks.read_page(request=page()).tables == [SALES]


def test_unterminated_output_is_a_failed_read(make_engine, page):
    with pytest.raises(ReadError, match=r"cut off at 6 tokens.*_MAX_TOKENS"):
        make_engine(answer=None).hooks.read_page(request=page())


def test_a_directory_without_a_model_is_named(make_engine, page):
    with pytest.raises(ReadError, match=r"could not be loaded.*_MODEL to a directory"):
        make_engine().hooks.read_page(request=page())


def test_chandra_refuses_the_cpu_unless_it_is_named(monkeypatch, tmp_path, page):
    monkeypatch.setenv("PDFEXORCIST_CHANDRA_MODEL", str(tmp_path))
    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda check_available: None)
    with pytest.raises(ReadError, match=r"no GPU.*PDFEXORCIST_CHANDRA_DEVICE=cpu"):
        load_engine("pdfexorcist_engine_chandra.engine").hooks.read_page(request=page())
