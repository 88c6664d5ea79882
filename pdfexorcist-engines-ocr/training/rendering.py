"""Crops of one text line with its surroundings, degraded as by a scanner, a camera or a screen."""

import re
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from texts import ALPHABET, RAISED_CHARACTERS, make_digits, make_number, make_text

from pdfexorcist_engines_ocr._crnn_input import HORIZONTAL_MARGIN, VERTICAL_MARGIN

CAP = 32
"""Cap height of the undegraded rendering, in pixels. Other lengths are multiples of it."""
BASELINE, CANVAS_HEIGHT, LEFT = 3 * CAP, 5 * CAP, 2 * CAP
MAX_CHARACTERS = 28
FALLBACK_FONTS = ("FreeSerif.ttf", "DejaVuSans.ttf")
"""For the characters that a font lacks."""
_COMMON_FONTS = re.compile(
    r"^(Liberation|Nimbus|Carlito|tahoma|OpenSans|PT[SN]|Courier|P052|cmunrm|C059|OldStandard"
    r"|DejaVuSans\.|STIX|(Lato|ClearSans|Cantarell|Roboto|RobotoCondensed)-(Light|Regular))"
)
_LETTERPRESS_FONTS = re.compile(
    r"^(OldStandard-[RB]|cmun(rm|bx|rb)|C059-(Roman|Bold\.)|GFSDidot(Bold)?\.)"
)
LETTERPRESS_FRACTION = 0.14
"""Of the samples: numbers in a modern face with spread ink, in which a 3 nearly closes to an 8."""
_VARIANTS = {"-": "---––−−—", "'": "'’", '"': '"“”'}


class Glyph(NamedTuple):
    bitmap: np.ndarray
    left: int
    top: int
    advance: float


class Font:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_common = bool(_COMMON_FONTS.search(path.name))
        self.characters = set(map(chr, TTFont(path).getBestCmap())) | set(RAISED_CHARACTERS)
        self.em_per_cap = 100 / -self.load(100).getbbox("H", anchor="ls")[1]

    @cache  # noqa: B019
    def load(self, size: int) -> ImageFont.FreeTypeFont:
        return ImageFont.FreeTypeFont(self.path, size, layout_engine=ImageFont.Layout.BASIC)

    @cache  # noqa: B019
    def render_glyph(self, character: str, cap: int = CAP) -> Glyph:
        """The glyph at `CAP`. A smaller `cap` is hinted at that size and enlarged, as on screen."""
        if character in RAISED_CHARACTERS:
            small = _scale_glyph(self.render_glyph(RAISED_CHARACTERS[character]), 0.65)
            return small._replace(top=small.top - round(0.5 * CAP))
        font = self.load(round(cap * self.em_per_cap))
        left, top, right, bottom = font.getbbox(character, anchor="ls")
        image = Image.new("L", (max(1, right - left), max(1, bottom - top)))
        ImageDraw.Draw(image).text((-left, -top), character, 255, font, anchor="ls")
        glyph = Glyph(np.asarray(image), left, top, font.getlength(character))
        return glyph if cap == CAP else _scale_glyph(glyph, CAP / cap)


def _scale_glyph(glyph: Glyph, factor: float) -> Glyph:
    size = [max(1, round(side * factor)) for side in glyph.bitmap.shape[::-1]]
    bitmap = cv2.resize(glyph.bitmap, size, interpolation=cv2.INTER_AREA)
    left, top = round(glyph.left * factor), round(glyph.top * factor)
    return Glyph(bitmap, left, top, glyph.advance * factor)


class SampleGenerator:
    def __init__(self, directory: Path, seed: int) -> None:
        self.rng = Random(seed)
        self.fonts = []
        for path in sorted((directory / "fonts").iterdir()):
            font = Font(path)
            is_slanted = re.search(r"ital|obli", path.name, re.IGNORECASE)
            self.fonts += [font] * (10 if font.is_common else 1) * (1 if is_slanted else 6)
        self.letterpress_fonts = [f for f in self.fonts if _LETTERPRESS_FONTS.search(f.path.name)]
        self.fallback_fonts = [Font(directory / "fonts" / name) for name in FALLBACK_FONTS]
        self.english, self.foreign = (
            (directory / name).read_text().split() for name in ("english.txt", "foreign.txt")
        )
        white = np.random.default_rng(seed).standard_normal((512, 4096), np.float32)
        smooth = [cv2.GaussianBlur(white, (0, 0), sigma) for sigma in (0.7, 1.5, 4, 14)]
        self.noise_fields = [white, *(field / field.std() for field in smooth)]

    def generate(self) -> tuple[np.ndarray, str, list[float]]:
        """An 8-bit crop, its text, and each character's centre as a fraction of the width."""
        rng = self.rng
        font = rng.choice(self.fonts)
        text = make_text(rng, self.english, self.foreign)[:MAX_CHARACTERS]
        text = " ".join("".join(c for c in text if c in ALPHABET or c in RAISED_CHARACTERS).split())
        if rng.random() < 0.012:
            text = ""
        source_cap = rng.choices(
            (rng.uniform(4.7, 7.5), rng.uniform(7.5, 13), rng.uniform(13, 32)), (50, 14, 36)
        )[0]
        if is_letterpress := rng.random() < LETTERPRESS_FRACTION:
            font, source_cap = rng.choice(self.letterpress_fonts), rng.uniform(14, 30)
            text = make_number(rng).replace(rng.choice("0124567"), rng.choice("338"))
        is_screenshot = source_cap < 14 and rng.random() < 0.7
        is_hinted = is_screenshot and font.is_common and source_cap > 7 and rng.random() < 0.6
        source_cap = round(source_cap) if is_hinted else source_cap
        canvas, window, centres = self._typeset(font, text, source_cap, is_screenshot, is_hinted)
        if is_letterpress:
            canvas = self._spread_ink(canvas)
        if source_cap > 8 or rng.random() < 0.4:
            self._draw_clutter(canvas, window)
        left, top, right, bottom = window
        dx0, dx1 = (rng.uniform(0.6, 1.3) * HORIZONTAL_MARGIN * (bottom - top) for _ in range(2))
        dy = VERTICAL_MARGIN * (bottom - top)
        crop = self._crop_aligned if is_screenshot else self._crop
        coverage = crop(canvas, [left - dx0, top - dy, right + dx1, bottom + dy], source_cap)
        label = "".join(c if c in ALPHABET else RAISED_CHARACTERS[c] for c in text)
        fractions = [(x - left + dx0) / (right - left + dx0 + dx1) for x in centres]
        return self._degrade(coverage, source_cap), label, fractions

    def _typeset(
        self, font: Font, text: str, source_cap: float, is_screenshot: bool, is_hinted: bool
    ) -> tuple[np.ndarray, list[float], list[float]]:
        """The canvas, the box that line detection would give, and the characters' centres."""
        rng = self.rng
        fallback = rng.choice(self.fallback_fonts)
        # A screen renderer rounds each glyph's origin to a pixel, or to a fraction of one.
        quantum = CAP / source_cap / rng.choice((1, 1, 2, 4)) if is_screenshot else 1
        cap = round(source_cap) if is_hinted else CAP
        tracking = rng.choices((0, rng.uniform(-1.5, 2), rng.uniform(2, 7)), (55, 38, 7))[0]
        jitter = rng.uniform(0, 1.6) if rng.random() < 0.25 and not is_screenshot else 0
        canvas = np.zeros((CANVAS_HEIGHT, 2 * LEFT + 2 * CAP * (len(text) + 1)), np.uint8)
        variants = {c: rng.choice(options) for c, options in _VARIANTS.items()}

        def draw(line: str, x: float, baseline: float) -> list[float]:
            centres = []
            for character in line:
                variant = variants.get(character, character)
                variant = variant if variant in font.characters else character
                glyph = (font if variant in font.characters else fallback).render_glyph(
                    variant, cap
                )
                left = round(round(x / quantum) * quantum) + glyph.left
                bitmap, top = glyph.bitmap, round(baseline) + glyph.top
                if jitter:
                    top += round(rng.gauss(0, jitter))
                    bitmap = cv2.convertScaleAbs(bitmap, alpha=rng.uniform(0.7, 1))
                target = canvas[top : top + bitmap.shape[0], left : left + bitmap.shape[1]]
                if min(left, top) >= 0 and target.shape == bitmap.shape:
                    np.maximum(target, bitmap, out=target)
                step = (glyph.advance + tracking) * (
                    rng.uniform(0.8, 1.5) if character == " " else 1
                )
                centres.append(x + step / 2)
                x += step
            return centres

        centres = draw(text, LEFT, BASELINE)
        x, y, width, height = cv2.boundingRect(canvas)
        if not width:
            x, y, width, height = LEFT, BASELINE - CAP, rng.randint(6, 2 * CAP), CAP
        rise = BASELINE - y
        estimate = rise if height > 0.6 * CAP and rise > 0.6 * CAP and rng.random() < 0.6 else CAP
        estimate *= rng.uniform(0.94, 1.1) + rng.uniform(0, 1.2) / source_cap
        baseline = BASELINE + rng.gauss(0, 0.8 + 5 / source_cap)
        top = min(y, baseline - 1.17 * estimate)
        bottom = max(y + height, baseline + 0.36 * estimate)
        for direction in (-1, 1):
            if rng.random() < 0.35:
                other = make_digits(rng, 6) if rng.random() < 0.5 else rng.choice(self.english)
                other = "".join(c for c in other if c in font.characters)
                pitch = rng.uniform(1.38, 1.9) * CAP
                draw(other, x + rng.uniform(-1, 1) * CAP, BASELINE + direction * pitch)
        if rng.random() < 0.12:
            draw(
                rng.choice((make_digits(rng, 1), "..")),
                x + width + rng.uniform(0.4, 0.7) * CAP,
                BASELINE,
            )
        if rng.random() < 0.12:
            start = x - rng.uniform(0.4, 0.7) * CAP - font.render_glyph("0").advance
            draw(make_digits(rng, 1), start, BASELINE)
        return canvas, [x - 0.15 * estimate, top, x + width + 0.15 * estimate, bottom], centres

    def _spread_ink(self, canvas: np.ndarray) -> np.ndarray:
        """Thicken the strokes, most where they are close together."""
        blurred = cv2.GaussianBlur(canvas, (0, 0), self.rng.uniform(1, 2.2))
        threshold = self.rng.uniform(45, 110)
        return np.maximum(canvas, cv2.addWeighted(blurred, 5, blurred, 0, 128 - 5 * threshold))

    def _draw_clutter(self, canvas: np.ndarray, window: list[float]) -> None:
        """Add ruling lines, which may touch the text, and specks."""
        rng = self.rng
        left, top, right, bottom = map(round, window)
        for is_after in (False, True):
            thickness, level = rng.choice((2, 2, 3, 3, 4, 5, 7)), rng.choice((255, 255, 160, 90))
            if rng.random() < 0.2:
                gap = rng.randint(-7, 10)
                x = right + gap if is_after else left - gap - thickness
                band = canvas[:, max(0, x) : x + thickness]
                np.maximum(band, level, out=band)
            if rng.random() < 0.27:
                gap = rng.randint(-1, 20)
                y = BASELINE + gap if is_after else BASELINE - CAP - gap - thickness
                band = canvas[y : y + thickness]
                if rng.random() < 0.15:
                    period = rng.randint(5, 20)
                    band[:, np.arange(band.shape[1]) % period < period * 0.6] |= level
                else:
                    np.maximum(band, level, out=band)
        for _ in range(rng.choice((1, 2, 4, 8)) if rng.random() < 0.15 else 0):
            centre = rng.randint(left - 10, right + 10), rng.randint(top - 6, bottom + 6)
            axes = rng.choice((0, 1, 1, 2, 3)), rng.choice((0, 1, 1))
            cv2.ellipse(canvas, centre, axes, rng.uniform(0, 180), 0, 360, rng.randint(90, 255), -1)

    def _crop_aligned(
        self, canvas: np.ndarray, window: list[float], source_cap: float
    ) -> np.ndarray:
        """The window on a pixel grid through the baseline, as coverage at the source resolution."""
        pixel = CAP / source_cap
        left, top, right, bottom = (
            round((edge - origin) / pixel)
            for edge, origin in zip(window, (0, BASELINE) * 2, strict=True)
        )
        rows = slice(max(0, BASELINE + round(top * pixel)), BASELINE + round(bottom * pixel))
        coverage = canvas[rows, max(0, round(left * pixel)) : round(right * pixel)] / np.float32(
            255
        )
        size = max(2, right - left), max(2, bottom - top)
        return cv2.resize(coverage, size, interpolation=cv2.INTER_AREA)

    def _crop(self, canvas: np.ndarray, window: list[float], source_cap: float) -> np.ndarray:
        """The window, distorted, as coverage from 0 to 1 at the source resolution."""
        rng = self.rng
        left, top, right, bottom = window
        stretch = rng.choices((1, rng.uniform(0.85, 1.15), rng.uniform(0.65, 1.3)), (4, 4, 2))[0]
        width, height = round((right - left) * stretch), round(bottom - top)
        slope, shear = rng.gauss(0, min(0.012, 2.5 / width)), rng.gauss(0, 0.025)
        matrix = np.array(
            [[1 / stretch, shear, left - shear * height / 2], [slope, 1, top - slope * width / 2]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        coverage = cv2.warpAffine(canvas, matrix, (width, height), flags=flags).astype(np.float32)
        coverage *= 1 / 255
        if source_cap > 10 and rng.random() < 0.5:
            # Ink spread or wear: a noisy threshold on the blurred outline.
            coverage = cv2.GaussianBlur(coverage, (0, 0), rng.uniform(0.7, 1.6))
            noise = self._get_noise(coverage.shape, rng.choice((1, 2, 2, 3, 4)))
            coverage *= 1 + rng.uniform(0, 0.3) * noise
            coverage = np.clip((coverage - rng.uniform(0.12, 0.58)) * rng.uniform(3, 9) + 0.4, 0, 1)
        size = [max(2, round(side * source_cap / CAP)) for side in (width, height)]
        return cv2.resize(coverage, size, interpolation=cv2.INTER_AREA)

    def _degrade(self, coverage: np.ndarray, source_cap: float) -> np.ndarray:
        rng = self.rng
        if rng.random() < (0.5 if source_cap > 8 else 0.2):
            sigma = rng.uniform(0.3, max(0.45, source_cap / 13))
            coverage = cv2.GaussianBlur(coverage, (0, 0), sigma)
        coverage = (coverage / max(0.5, coverage.max())) ** rng.uniform(0.65, 1.35)
        if source_cap > 11 and rng.random() < 0.35:
            noise = self._get_noise(coverage.shape, rng.choice((0, 1)))
            binary = coverage + rng.uniform(0, 0.12) * noise > rng.uniform(0.3, 0.58)
            if source_cap > 15 and rng.random() < 0.25:  # a dithered fill
                binary |= self._get_noise(coverage.shape, 0) > rng.uniform(0.9, 2.2)
            grey = 255 - 255 * binary.astype(np.float32)
        else:
            background = 255 if rng.random() < 0.45 else rng.uniform(130, 255)
            contrast = background * rng.uniform(0.35, 1)
            if rng.random() < 0.1:  # the edge of a fill
                row = round(len(coverage) * rng.choice((rng.uniform(0, 0.2), rng.uniform(0.8, 1))))
                band = coverage[:row] if row < len(coverage) / 2 else coverage[row:]
                np.maximum(band, rng.uniform(0.05, 0.7), out=band)
            grey = background - contrast * coverage
            if rng.random() < (0.65 if source_cap > 8 else 0.2):
                amplitude = contrast * rng.uniform(0, min(0.11, source_cap / 170))
                grey += amplitude * self._get_noise(grey.shape, rng.randrange(5))
            if rng.random() < 0.03:
                grey = 255 - grey
        image = np.clip(grey, 0, 255).astype(np.uint8)
        if rng.random() < 0.3:
            quality = rng.randint(25 if source_cap > 10 else 65, 95)
            encoded = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
            image = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
        # The core enlarges small text to a cap height of 22 pixels before an engine sees it.
        zoom = max(1, 22 / source_cap) * rng.uniform(1, 1.1)
        interpolation = rng.choice((cv2.INTER_CUBIC,) * 4 + (cv2.INTER_LINEAR,))
        image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=interpolation)
        trim = round(zoom / 2)  # the box of a line is not aligned with the source's pixels
        return image[rng.randint(0, trim) : len(image) - rng.randint(0, trim)]

    def _get_noise(self, shape: tuple[int, ...], coarseness: int) -> np.ndarray:
        field = self.noise_fields[coarseness]
        y, x = (self.rng.randrange(n - size) for n, size in zip(field.shape, shape, strict=True))
        return field[y : y + shape[0], x : x + shape[1]]
