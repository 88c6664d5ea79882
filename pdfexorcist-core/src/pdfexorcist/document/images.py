"""Image files as documents. Each frame is a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pdfexorcist.document.source import Source
from pdfexorcist.model.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff")
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF")
_EXIF_ORIENTATION, _TRANSPOSED_ORIENTATIONS = 0x0112, (5, 6, 7, 8)


@contextmanager
def _open_image(path: Path) -> Iterator[Image]:
    from PIL import Image

    try:
        with Image.open(path, formats=_FORMATS) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(f"{path} is too large. {error}", "Save a smaller copy.") from error
    # Pillow's decoders raise nearly any type on damaged data.
    except Exception as error:
        raise InputError(
            f"{path} is damaged, or is not a PNG, JPEG, WebP or TIFF image.",
            "Get the file again, or save it anew from an image viewer.",
        ) from error


def count_frames(path: Path) -> int:
    """Only a TIFF has pages. The further frames of a phone's JPEG are previews and depth maps."""
    with _open_image(path) as image:
        if image.format == "PNG":
            image.verify()  # decoding ignores the checksums
        return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def get_frame_size(source: Source, number: int) -> tuple[float, float]:
    """Width and height in points as displayed. With no stated resolution, a pixel is a point."""
    with _open_image(source.path) as image:
        image.seek(number - 1)
        x_dpi, y_dpi = (float(dpi) if dpi > 36 else 72 for dpi in image.info.get("dpi", (0, 0)))
        # Pillow gives a TIFF's size with its orientation applied already.
        sideways = image.getexif().get(_EXIF_ORIENTATION) in _TRANSPOSED_ORIENTATIONS
        width, height = image.size[::-1] if sideways and image.format != "TIFF" else image.size
        if sideways:
            x_dpi, y_dpi = y_dpi, x_dpi
        return width * 72 / x_dpi, height * 72 / y_dpi


def load_frame(source: Source, number: int) -> Image:
    """Return page `number` (from 1) with its EXIF orientation applied, on a white background."""
    from PIL import Image, ImageOps

    with _open_image(source.path) as image:
        image.seek(number - 1)
        oriented = ImageOps.exif_transpose(image)
        if oriented.mode.startswith("I;16"):
            # Pillow's own conversion clips 16-bit greys to white.
            return oriented.convert("I").point(lambda level: level / 256).convert("L")
        if oriented.has_transparency_data:
            background = Image.new("RGBA", oriented.size, "white")
            oriented = Image.alpha_composite(background, oriented.convert("RGBA"))
        return oriented.convert("L" if oriented.mode in ("1", "L") else "RGB")
