"""Factories of cell values. Each returns a function that yields the next text of one column."""

import itertools
import textwrap

from .lexicon import MONTHS, NOUNS, UNITS


def sample_number_locale(rng):
    """Return a translation table from English digit grouping to a random convention."""
    separators = rng.choice([",."] * 10 + [".,", ".,", " ,", " .", "_.", "_.", "_.", "_,"])
    return str.maketrans({",": separators[0].strip("_"), ".": separators[1]})


# `9` is a digit, `#` an integer of 1 to 3 digits, `A` a capital letter and `~` a comparison.
COMPOUND_TEMPLATES = (
    "+99 999 999 999|+99 99 9999 9999|(999) 999-9999|099 999 9999|09 99 99 99 99|+9 999 999 9999|"
    "9999 9999 9999|AA99 9999 9999 9999 99|99 999 999 999|999 99|**** 9999|99-99-99 99999999|"
    "n = #|N = #|(n = #)|p ~ 0.09|P ~ .099|~ 0.009|~ #|r = 0.99|k = #, n = #|# / #|# of #|# x #|"
    "# × # × #|# – #|#.9 - #.9|# to #|9.9 – 99.9|19/09/2019 19:39|2019-09-19 19:39:59|"
    "9:39 - 19:39|9 h 39 min|#° 39' 59|#.99 Cr|USD #.99|# 999.99|#,999 (#)|#.9 / #.9 / #.9|"
    "9.99 × 10-9|(#, #)|[0.99, 9.99]|# (#) #|#.9 % (#)|0.999 → 0.999|"
    "# + #|+ #.9|- #.9|± 9.9|#, #, #|9 : #|"
    "# mg / # ml|$#.9 million|$ # - $ #|A9 9AA|Q9 2019|9 999 999|#.9 a|#.99 ± 9.99 ab|# (9.9) *"
)
SYMBOLS = (
    "α|β|λ|n|k|x|T|σ|p(x)|O(n log n)|N = 10|d1|R2|f(x, y)|θ = 0.5|t/T|2n + 1|≥ 5|< 10|sin² θ|Tmax|"
    "µmin|a + b|x³ – 1|10 ≤ n < 20|A → B|Acc. ↑|FID ↓|P@1|m²|(x, y, z)|log g|1 – α|E × B|pH"
)
IDENTIFIER_TEMPLATES = (
    "https://www.{}.example/{}/{}-{}|{hash}|{}_{}_{}|/{}/{}/{}.{:.3}|{}.{}@{}.example|{}{}{}"
)


def make_compound_factory(rng):
    """Return a factory of values that consist of several words, most of them numeric."""
    template = rng.choose_from(COMPOUND_TEMPLATES)
    alphabets = {"9": "0123456789", "A": "BDEFGKNR", "~": "<<<=>"}

    def expand_symbol(symbol):
        if symbol == "#":
            return str(rng.sample_count(1, 400))
        return rng.choice(alphabets.get(symbol, symbol))

    return lambda: "".join(map(expand_symbol, template))


def make_number_factory(rng, locale, kind):
    """Return a factory of numbers in the format `kind`, of one magnitude and precision."""
    if kind == "compound":
        return make_compound_factory(rng)
    magnitude = rng.sample_log_uniform(2, 3e6 if kind in ("integer", "money") else 300)
    spread = rng.choice([0.1, 0.3, 0.5, 1.2, 2.0])
    digits = {
        "integer": 0, "small": 0, "count_percent": 0,
        "money": rng.choice([0, 0, 0, 1, 2]), "price": 2,
    }.get(kind, rng.choice([1, 1, 2, 2, 3]))  # fmt: skip
    negative_rate = (
        rng.choice([0, 0.15, 0.3, 0.45]) if kind in ("money", "decimal", "change") else 0
    )
    negative = rng.choice(["({})"] * 3 + ["-{}"] if kind == "money" else ["-{}", "–{}"])
    percent = rng.choose_from("%|%|%| %||")
    interval = rng.choose_from("{}–{}|{}, {}|{} to {}|{}-{}|{} - {}|{}; {}")
    bracket = rng.choose_from("({})|({})|[{}]")
    deviation = rng.choose_from("{} ± {}|{} ± {}|{}±{}|{} ({})|{} ({})")
    affix = rng.choose_from("{}|{}|{}|${}|$ {}|{} €|£{}|{} EUR") if kind == "price" else "{}"
    unit = rng.choose_from(UNITS)
    if kind == "integer" and rng.flip_coin(0.04):
        affix = rng.choose_from("${}|{} *|{}K|{} M|~{}")
    is_ragged = kind == "decimal" and rng.flip_coin(0.2)

    def format_number(value, precision=digits):
        return f"{value:,.{precision}f}".translate(locale)

    def make_value():
        value = magnitude * rng.lognormvariate(0, spread)
        text = format_number(value, rng.randint(0, 3) if is_ragged else digits)
        match kind:
            case "small":
                return str(rng.sample_count(1, magnitude) - 1)
            case "percent":
                return format_number(rng.uniform(0, 100), min(digits, 2)) + percent
            case "fraction":
                return format_number(rng.random(), digits + 1)
            case "p_value":
                return rng.choice([format_number(rng.random(), 3)] * 4 + ["<0.001", "< 0.05"])
            case "deviation":
                return deviation.format(text, format_number(value * rng.uniform(0.02, 0.4)))
            case "count_percent":
                return f"{text} ({format_number(rng.uniform(0, 100), 1)}{percent.strip()})"
            case "range" | "interval" | "estimate":
                bounds = interval.format(format_number(value * 0.7), format_number(value * 1.4))
                bounds = bounds if kind == "range" else bracket.format(bounds)
                return f"{text} {bounds}" if kind == "estimate" else bounds
            case "share":
                return bracket.format(format_number(rng.uniform(0, 10) ** 2, 1) + percent.strip())
            case "standard_error":
                return bracket.format(format_number(rng.random(), 3))
            case "coefficient":
                return format_number(rng.uniform(-1, 2), 3) + "*" * rng.choice([0, 0, 1, 2, 3])
            case "exponent":
                return f"{value * 10 ** rng.randint(-9, 2):.2E}"
            case "ratio":
                return f"{value:.0f}{'/' if digits > 1 else ' / '}{value * 3:.0f}"
            case "quantity":
                return f"{format_number(value, digits - 1)} {unit}"
        if rng.random() < negative_rate:
            return negative.format(text)
        return f"+{text}{percent}" if kind == "change" else affix.format(text)

    return make_value


def make_date_factory(rng):
    template = rng.choose_from(
        "{m:02}/{d:02}/{y}|{m}/{d}/{y}|{d:02}.{m:02}.{y}|{y}-{m:02}-{d:02}|{d} {short} {y}|"
        "{d:02} {short}|{short} {d}|{name} {d}, {y}|{d:02}/{m:02}|{d:02}-{short}-{y}|{short} {y}|"
        "{m:02}/{d:02}/{y} {m}:{d:02} PM"
    )
    year = rng.randint(1995, 2029)

    def make_date():
        month = rng.randrange(12)
        name = MONTHS[month]
        return template.format(d=rng.randint(1, 28), m=month + 1, y=year, name=name, short=name[:3])

    return make_date


def make_sequence_factory(lexicon, kind):
    """Return a factory of consecutive labels: index, year, month, bin, numbered or date."""
    rng = lexicon.rng
    counter = itertools.count(rng.choice([1, 1, 1, rng.randint(2, 300)]))
    if kind == "index":
        template = rng.choose_from("{}|{}|{}|{}.|{}.|({})|{:02}|1.{}|2.3.{}|A{}")
        return lambda: template.format(next(counter))
    if kind == "year":
        years = itertools.count(rng.randint(1985, 2024), rng.choice([1, 1, -1]))
        template = rng.choose_from("{0}|{0}|{0}|{0}|FY {0}|{0}/{1:02}|{0}-{1:02}|Q{2} {0}")
        return lambda: template.format(year := next(years), (year + 1) % 100, year % 4 + 1)
    if kind == "month":
        length, suffix = rng.choice([3, 9]), rng.choose_from("||-19| 2021")
        return lambda: MONTHS[next(counter) % 12][:length] + suffix
    if kind == "bin":
        template = rng.choose_from("{}-{}|{}–{}|{} - {}|{} to {} years|{}–{} years")
        return lambda: template.format(low := next(counter) * 5, low + 4)
    if kind == "date":
        return make_date_factory(rng)
    stem = rng.choice([lexicon.make_phrase(1), lexicon.make_proper_name(), lexicon.make_acronym()])
    template = rng.choose_from("{} {}|{} {}|{} {:02}|{}-{}|{} #{}|{}{}")
    return lambda: template.format(stem, next(counter))


def make_code_factory(rng):
    templates = "99999|AA-9999|A999|999-999-9999|0x99A9|AA9|9999 9999|AAA|9.9.9|A99.9|9999999999|"
    template = rng.choose_from(templates + "w_w|w()|AAA_AAA9|w.w|99:99|[9:9]|AA 99|--w|W-9A|W [99]")

    def expand_symbol(symbol):
        if symbol in "wW":
            return rng.choice(NOUNS).capitalize() if symbol == "W" else rng.choice(NOUNS)
        return rng.choice({"9": "0123456789", "A": "ABCDEFHKLMNPRSTX"}.get(symbol, symbol))

    return lambda: "".join(map(expand_symbol, template))


def make_text_factory(lexicon, kind, case):
    """Return a factory of non-numeric cells. Paragraphs of one cell are separated by newlines."""
    rng = lexicon.rng
    match kind:
        case "label":
            word_count = rng.choice([1, 2, 3, 3, 4, 5, 7])
            return lambda: lexicon.make_label(word_count, case)
        case "long_label":
            word_count = rng.choice([6, 9, 12, 18])
            return lambda: lexicon.make_label(word_count, case)
        case "truncated":
            length = rng.randint(12, 28)
            return lambda: lexicon.make_phrase(rng.choice([1, 2, 2, 7]), case)[:length].strip()
        case "enumerated":
            marker = rng.choose_from("{0}.|{0})|({1})|{1}.|1.{0}|-|•|{0}0{0}0|A{0}")
            counter, separator = itertools.count(), rng.choice("\t ")
            return lambda: (
                marker.format((index := next(counter)) + 1, chr(97 + index % 26))
                + separator
                + lexicon.make_label(8, case)
            )
        case "method":
            templates = (
                "{A}|{A}-{n}|{N}Net|{A} [{n}]|{N}-{A}|{A} + {A2}|+ {w}|w/o {w}|{A} ({w})|Ours|"
                "{N}-{n}B|{A} ({N} et al., 20{n})|{w}|k = {n}|{N} {A} v{n}|{w}_{w}"
            )
            subset = rng.sample(templates.split("|"), rng.randint(1, 6))
            return lambda: rng.choice(subset).format(
                A=lexicon.make_acronym(), A2=lexicon.make_acronym(), n=rng.randint(10, 25),
                N=lexicon.make_proper_name(1), w=rng.choice(NOUNS),
            )  # fmt: skip
        case "symbol":
            unit = rng.choose_from("|| [{}]| ({})|, {}| / {}")
            return lambda: rng.choose_from(SYMBOLS) + unit.format(rng.choose_from(UNITS))
        case "setting":
            return make_number_factory(rng, {}, rng.choose_from("small|decimal|quantity|range"))
        case "enumeration":
            make_item = rng.choice([make_code_factory(rng), lexicon.make_proper_name])
            item_count, separator = rng.choice([3, 8, 20]), rng.choice([", ", "; ", "\n"])
            item_count = 4 if separator == "\n" else item_count
            return lambda: separator.join(
                make_item() for _ in range(rng.sample_count(1, item_count))
            )
        case "name" | "person" | "citation":
            make_name = lexicon.make_proper_name if kind == "name" else lexicon.make_person_name
            if kind == "citation":
                template = rng.choose_from("{} et al. ({})|{} et al., {}|{} {}|{} et al. [{:.2}]")
                return lambda: template.format(lexicon.make_proper_name(1), lexicon.make_year())
            return (lambda: make_name().upper()) if case == "upper" else make_name
        case "category":
            options = [lexicon.make_phrase(rng.sample_count(1, 3), case) for _ in range(4)]
            return lambda: rng.choice(options)
        case "flag":
            options = rng.choose_from("Yes No|Y N|X|x|+ – ++|•|M F|R R/W W|Yes No N/A|A B C|×|√")
            return lambda: rng.choice(options.split())
        case "unit":
            return lambda: rng.choose_from(UNITS)
        case "compound":
            return make_compound_factory(rng)
        case "words":
            count, separator = rng.randint(2, 4), rng.choose_from(", |, |, | |; | / ")
            return lambda: separator.join(lexicon.make_word() for _ in range(count))
        case "identifier":  # A URL, a path or a hash, which breaks at any character.
            line_length, template = rng.randint(10, 34), rng.choose_from(IDENTIFIER_TEMPLATES)

            def make_identifier():
                text = template.format(*rng.sample(NOUNS, 4), hash=rng.randbytes(16).hex())
                return "\n".join(textwrap.wrap(text, line_length))

            return make_identifier
        case "word":
            return lambda: lexicon.make_phrase(1, case)
        case "code":
            return make_code_factory(rng)
        case "time":
            template = rng.choose_from("{}:{:02}|{:02}:{:02}|{}.{:02}|{}:{:02} am|{:02}{:02}")
            return lambda: template.format(rng.randint(5, 23), rng.randrange(60))
        case "sentence":
            word_count, strip = (
                rng.choice([8, 8, 14, 14, 25, 25, 45, 70, 150]),
                rng.choice(["", "."]),
            )
            return lambda: "\n".join(
                lexicon.make_paragraph(rng.sample_count(3, word_count)).rstrip(strip)
                for _ in range(rng.choice([1, 1, 1, 1, 1, 2, 3]))
            )
        case "bullets":
            marker, word_count = rng.choose_from("•|•|•|-|–|o|{}.|{})"), rng.choice([4, 9, 20])
            item_count = rng.choice([3, 5, 5, 14])
            return lambda: "\n".join(
                f"{marker.format(index + 1)}\t"
                + lexicon.make_phrase(rng.sample_count(2, word_count))
                for index in range(rng.sample_count(1, item_count))
            )
        case "lines":
            make_code = make_code_factory(rng)
            make_name, line_counts = (
                lexicon.make_proper_name,
                rng.choice([[1], [0, 1], [0, 0, 1, 2, 3]]),
            )
            make_detail = rng.choice([
                lambda: f"{lexicon.make_phrase(1, case)}: {make_code()}",
                lambda: lexicon.make_label(5, case),
                lambda: lexicon.make_proper_name().upper() if case == "upper" else make_name(),
                lambda: f"{lexicon.make_acronym()} {make_code()} {lexicon.make_proper_name()}",
            ])  # fmt: skip
            return lambda: "\n".join(
                [lexicon.make_label(5, case)]
                + [make_detail() for _ in range(rng.choice(line_counts))]
            )
    return make_sequence_factory(lexicon, kind)
