"""Collect the fonts and word lists for `train.py` from Debian packages, without installing them.

uv run --with fonttools python pdfexorcist-engines-ocr/training/prepare_data.py DIRECTORY
"""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from texts import ALPHABET

FONT_PACKAGES = """
    adf-accanthis adf-baskervald adf-gillius adf-universalis adf-verana anonymous-pro b612 cabin
    cantarell century-catalogue clear-sans cmu comic-neue courier-prime crosextra-caladea
    crosextra-carlito dejavu-core dejavu-extra ebgaramond freefont-ttf gfs-didot go hack inconsolata
    karla lato liberation linuxlibertine ocr-b oldstandard open-sans oxygen paratype roboto-unhinted
    sil-charis stix texgyre tlwg-typist-ttf urw-base35 vollkorn wine yanone-kaffeesatz
    adf-berenis adf-romande adf-switzera adf-tribun cardo fanwood gfs-bodoni-classic jetbrains-mono
    league-spartan lindenhill noto-mono ocr-a prociono roboto-slab sil-doulos sil-gentium-basic
    tlwg-mono-ttf tlwg-typewriter-ttf tuffy
"""
WORD_PACKAGES = "wamerican wfrench wngerman wportuguese wspanish"
FOREIGN_WORD_COUNT = 12_000
"""Per language."""
_UNSUITABLE = re.compile(
    r"symbol|D0500|Z003|chorus|math|initials|lettrine|hairline|thin|extralight|ding|marlett|tamil"
    r"|OCRB[^.]|_K\.|_I\.|SC|\[|system|fixedsys|small|courier\.|ms_sans|\.otf\.|STIX(?!General\W)",
    re.IGNORECASE,
)


def get_old_style_digits(font: TTFont) -> dict[int, str]:
    """The glyph that the `onum` feature substitutes for each digit's code point."""
    if "GSUB" not in font or not (table := font["GSUB"].table).FeatureList:
        return {}
    substitutions: dict[str, str] = {}
    for record in table.FeatureList.FeatureRecord:
        for index in record.Feature.LookupListIndex if record.FeatureTag == "onum" else ():
            for subtable in table.LookupList.Lookup[index].SubTable:
                substitutions |= getattr(getattr(subtable, "ExtSubTable", subtable), "mapping", {})
    glyphs = {code: substitutions.get(font.getBestCmap()[code]) for code in b"0123456789"}
    return glyphs if all(isinstance(glyph, str) for glyph in glyphs.values()) else {}


def write_subset(source: Path, directory: Path) -> None:
    """Copy the glyphs of `ALPHABET`, unless the font lacks letters or digits.

    A font with optional old-style digits gets a second copy that uses them.
    """
    font = TTFont(source)
    if not all(ord(character) in (font.getBestCmap() or {}) for character in "09azAZ.,%"):
        return
    old_style = get_old_style_digits(font)
    options = subset.Options(name_IDs=[], glyph_names=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "kern", "MATH", "EBDT", "EBLC"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=ALPHABET + "–—−’“”", glyphs=old_style.values())
    subsetter.subset(font)
    font.save(directory / source.name)
    if old_style:
        for table in font["cmap"].tables:
            table.cmap.update(old_style if table.isUnicode() else {})
        font.save(directory / f"onum-{source.name}")


def collect_data(root: Path, directory: Path) -> None:
    """Fill `directory` from the packages unpacked under `root`."""
    (directory / "fonts").mkdir(parents=True, exist_ok=True)
    for path in sorted(root.rglob("*.[ot]tf")):
        if not path.is_symlink() and not _UNSUITABLE.search(path.name):
            write_subset(path, directory / "fonts")
    lists = root / "usr/share/dict"
    english = (lists / "american-english").read_text().split()
    (directory / "english.txt").write_text("\n".join(w for w in english if "'" not in w))
    rng, foreign = random.Random(0), []
    for name in ("french", "ngerman", "portuguese", "spanish"):
        words = [word for word in (lists / name).read_text().split() if len(word) < 12]
        foreign += rng.sample(words, FOREIGN_WORD_COUNT)
    (directory / "foreign.txt").write_text("\n".join(foreign))


def main(directory: Path) -> None:
    packages = [*(f"fonts-{name}" for name in FONT_PACKAGES.split()), *WORD_PACKAGES.split()]
    with tempfile.TemporaryDirectory() as root:
        subprocess.run(["apt-get", "download", *packages], cwd=root, check=True)
        for package in sorted(Path(root).glob("*.deb")):
            subprocess.run(["dpkg", "--extract", package, root], check=True)
        collect_data(Path(root), directory)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
