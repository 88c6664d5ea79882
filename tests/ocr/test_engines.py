"""Each OCR engine in isolation."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFont
from scanning import DPI, render_drawing

from pdfexorcist import Box, PageImage, PageRequest, ReadError, UsageError
from pdfexorcist.testing import check_engine

pytest.importorskip("pdfexorcist_engines_ocr", reason="needs the extra `ocr`")

from pdfexorcist_engines_ocr import _ctc, _paddle_models, crnn, ocrmac, paddleocr, tesseract
from pdfexorcist_engines_ocr._line_images import LineImage

CJK_FONT = "NotoSansCJK-Regular.ttc"


def make_request(image, scale, **fields):
    return PageRequest(path=Path("a.png"), page=1, render=lambda: PageImage(image, scale), **fields)


def read_lines(engine, texts, *, dpi=DPI, is_inverted=False, languages=()):
    """Return the words that `engine` reads from one line for each of `texts`."""
    lines = []

    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        for index, text in enumerate(texts):
            canvas.drawString(20, 180 - 20 * index, text)
            lines.append(
                Box(19, 31.6 + 20 * index, 21 + canvas.stringWidth(text), 42.6 + 20 * index)
            )

    pixels = render_drawing(draw, dpi=dpi)
    image = Image.fromarray(255 - pixels if is_inverted else pixels)
    request = make_request(image, dpi / 72, lines=tuple(lines), languages=languages)
    return [word.text for word in engine.read_page(request).words]


@pytest.mark.parametrize("name", ["tesseract", "paddleocr"])
def test_conformance(real_engines, name):
    check_engine(f"pdfexorcist_engines_ocr.{name}")


@pytest.mark.parametrize("engine", [crnn, paddleocr])
@pytest.mark.parametrize("is_inverted", [False, True])
def test_unfiltered_lines_are_read_in_either_polarity(real_engines, engine, is_inverted):
    texts = ["1,204", "-47.62%", "(0.5)", "7", "Total"]
    assert read_lines(engine, texts, is_inverted=is_inverted) == texts


@pytest.mark.parametrize("engine", [crnn, paddleocr])
def test_only_numbers_are_read_if_the_alphabet_lacks_the_languages_letters(real_engines, engine):
    assert read_lines(engine, ["Tong", "1,204"], languages=("vi",)) == ["1,204"]


@pytest.mark.parametrize("engine", [tesseract, paddleocr])
def test_chinese(real_engines, engine):
    image = Image.new("L", (300, 70), 255)
    ImageDraw.Draw(image).text((20, 5), "北京市人口", 0, ImageFont.truetype(CJK_FONT, 40))
    request = make_request(image, 4, lines=(Box(4, 3, 56, 15),), languages=("zh",))
    assert "".join(word.text for word in engine.read_page(request).words) == "北京市人口"


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        (("de", "eng+chi_sim", "zh-TW", "de-AT"), "deu+eng+chi_sim+chi_tra"),
        (("sr", "sr-Latn", "srp_latn"), "srp+srp_latn"),
        (("uz", "uzb_cyrl", "az-Cyrl"), "uzb+uzb_cyrl+aze_cyrl"),
        (("nb", "nn", "no", "ku", "tl"), "nor+kmr+fil"),
    ],
)
def test_languages_select_tesseracts_data(monkeypatch, codes, expected):
    monkeypatch.setattr("pytesseract.get_languages", lambda: expected.split("+"))
    assert tesseract._select_trained_data(codes) == expected


def test_languages_select_paddles_model():
    cases = (), ("de", "jpn"), ("sr-Latn",), ("en", "ru"), ("uzb_cyrl",)
    names = list(map(_paddle_models.select_recogniser, cases))
    assert names == ["PP-OCRv6_small_rec"] * 3 + ["cyrillic_PP-OCRv5_mobile_rec"] * 2
    with pytest.raises(ReadError, match="no model for ru with ar"):
        _paddle_models.select_recogniser(("ru", "ar"))
    with pytest.raises(UsageError, match="not a language code"):
        _paddle_models.select_recogniser(("german",))


@pytest.mark.parametrize(
    ("visual", "expected"),
    [("Net sales 1,204", "Net sales 1,204"), ("12.5 " + "عدد سكان"[::-1], "عدد سكان 12.5")],
)
def test_only_right_to_left_text_is_reversed(visual, expected):
    characters = [_ctc.DecodedCharacter(text, index, 1) for index, text in enumerate(visual)]
    words = _ctc.build_words(characters, LineImage(None, Box(0, 0, 99, 9), 0, 99), 1)
    assert " ".join(word.text for word in words) == expected


def test_directory_without_models_is_reported_before_any_page(tmp_path, monkeypatch):
    monkeypatch.setenv(_paddle_models.DIRECTORY_VARIABLE, str(tmp_path))
    assert f"{tmp_path}, which holds no model" in paddleocr.capability().missing


def test_changed_models_change_the_cache_version(tmp_path, monkeypatch):
    monkeypatch.setenv(_paddle_models.DIRECTORY_VARIABLE, str(tmp_path))
    before = paddleocr.capability().cache_version
    (tmp_path / "model").mkdir()
    (tmp_path / "model/inference.onnx").write_text("weights")
    assert paddleocr.capability().cache_version != before


@pytest.fixture
def empty_hub_cache(tmp_path, monkeypatch):
    monkeypatch.delenv(_paddle_models.DIRECTORY_VARIABLE, raising=False)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    return tmp_path


def test_models_are_pending_until_they_are_downloaded(empty_hub_cache, monkeypatch):
    def download(repository, allow_patterns):
        root = empty_hub_cache / f"models--{repository.replace('/', '--')}"
        for name in ("refs/main", *(f"snapshots/abc/{file}" for file in allow_patterns)):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text("abc")
        return root / "snapshots/abc"

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert "Hugging Face" in paddleocr.capability().pending_download
    paddleocr.download_models()
    assert paddleocr.capability().pending_download is None


def test_models_that_cannot_be_fetched_make_the_engine_unavailable(empty_hub_cache, monkeypatch):
    def download(repository, allow_patterns):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    with pytest.raises(ReadError, match=_paddle_models.DIRECTORY_VARIABLE):
        paddleocr.download_models()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "not downloaded" in paddleocr.capability().missing


def test_ocrmac_is_unsupported_on_linux(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert not ocrmac.capability().supported


@pytest.fixture
def vision(monkeypatch):
    """A mock of the documented APIs of ocrmac and Vision."""
    state = SimpleNamespace(calls=[], result=[("Sum 1,204", 0.9, [0.1, 0.7, 0.45, 0.1])])
    tags = ["en-US", "de-DE", "zh-Hans", "zh-Hant"]

    def create_ocr(image, recognition_level="accurate", language_preference=None):
        assert isinstance(image, Image.Image)
        assert set(language_preference or ()) <= set(tags)
        state.calls.append((image.size, language_preference))
        return SimpleNamespace(recognize=lambda: state.result)

    request = SimpleNamespace(supportedRecognitionLanguagesAndReturnError_=lambda _: (tags, None))
    request.alloc = request.init = lambda: request
    monkeypatch.setitem(sys.modules, "Vision", SimpleNamespace(VNRecognizeTextRequest=request))
    monkeypatch.setitem(sys.modules, "ocrmac", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "ocrmac.ocrmac", SimpleNamespace(OCR=create_ocr))
    return state


def read_with_ocrmac(*languages):
    regions = (Box(104, 54, 296, 146),)
    image = Image.new("L", (800, 400))
    return ocrmac.read_page(make_request(image, 2, regions=regions, languages=languages))


def test_ocrmac_converts_boxes_and_language_tags(vision):
    label, number = read_with_ocrmac("de-AT", "en-GB", "zh").words
    assert vision.calls == [((400, 200), ["de-DE", "en-US", "zh-Hans"])]
    assert (label.text, number.text) == ("Sum", "1,204")
    assert (*label.box, *number.box) == pytest.approx((120, 70, 150, 80, 160, 70, 210, 80))


def test_ocrmac_reports_unsupported_language_and_empty_result(vision):
    with pytest.raises(ReadError, match=r"no model for kw.*en-US"):
        read_with_ocrmac("kw")
    vision.result = []
    with pytest.raises(ReadError, match="no text"):
        read_with_ocrmac()
