"""Image files as people save them."""

import numpy as np
import pytest
from pdfs import create_pdf
from PIL import Image
from scanning import DPI, SIZE, paste_image, render_table

from pdfexorcist import InputError
from pdfexorcist.document import images
from pdfexorcist.document.rendering import MAX_PIXELS, render_page
from pdfexorcist.document.source import Source


def make_marked_image():
    """80 by 40 and white, but for its top left corner."""
    image = Image.new("L", (80, 40), 255)
    image.paste(0, (0, 0, 16, 16))
    return image


def sample_page(path, page=1):
    source = Source(path, "image", images.count_frames(path))
    pixels = render_page(source, page).pixels.convert("L")
    return pixels.size, round(pixels.getpixel((4, 4)) / 255), round(pixels.getpixel((60, 30)) / 255)


@pytest.mark.parametrize("suffix", images.SUFFIXES)
@pytest.mark.parametrize(("orientation", "degrees"), [(1, 0), (3, 180), (6, 90), (8, 270)])
def test_exif_orientation_is_applied(tmp_path, suffix, orientation, degrees):
    exif = Image.Exif()
    exif[0x0112] = orientation
    make_marked_image().rotate(degrees, expand=True).save(
        path := tmp_path / f"a{suffix}", exif=exif
    )
    assert sample_page(path) == ((80, 40), 0, 1)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_becomes_white(tmp_path, mode):
    image = Image.new("RGBA", (80, 40), (0, 0, 0, 0))
    image.paste((0, 0, 0, 255), (0, 0, 16, 16))
    image.convert(mode).save(path := tmp_path / "a.png")
    assert sample_page(path) == ((80, 40), 0, 1)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_sixteen_bit_greys_are_not_clipped(tmp_path, suffix):
    levels = np.asarray(make_marked_image()).astype(np.uint16) * 200 + 5000
    Image.fromarray(levels).save(path := tmp_path / f"a{suffix}")
    assert sample_page(path) == ((80, 40), 0, 1)


def test_each_frame_of_a_tiff_is_a_page(tmp_path):
    Image.new("1", (70, 50), 1).save(
        path := tmp_path / "a.tif", save_all=True, append_images=[make_marked_image()]
    )
    assert [sample_page(path, 1), sample_page(path, 2)] == [((70, 50), 1, 1), ((80, 40), 0, 1)]


def test_fax_gets_square_pixels(tmp_path):
    make_marked_image().resize((80, 20)).save(path := tmp_path / "a.tif", dpi=(200, 100))
    assert sample_page(path) == ((80, 40), 0, 1)
    assert images.get_frame_size(Source(path, "image", 1), 1) == pytest.approx((28.8, 14.4))


def test_png_with_a_changed_byte_is_refused(tmp_path):
    make_marked_image().save(path := tmp_path / "a.png", compress_level=0)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        images.count_frames(path)


def test_scan_is_rendered_at_its_own_resolution(tmp_path):
    with create_pdf(path := tmp_path / "a.pdf", SIZE) as canvas:
        paste_image(canvas, render_table())
    assert render_page(Source(path, "pdf", 1), 1).scale == pytest.approx(DPI / 72, rel=0.01)


def test_huge_page_is_rendered_smaller(tmp_path):
    with create_pdf(path := tmp_path / "a.pdf", (14_400, 14_400)) as canvas:
        canvas.showPage()
    pixels = render_page(Source(path, "pdf", 1), 1).pixels
    assert pixels.width * pixels.height == pytest.approx(MAX_PIXELS, rel=0.01)
