"""Random words, labels and sentences in English, pseudo-European languages, Chinese and Korean."""


def split_words(text):
    return text.split()


NOUNS = split_words("""
account activity age agency allowance amount analysis application area assets balance baseline
benefits board budget capacity capital cases cash category change charges class code committee
community component condition construction contract control cost country coverage credit current
customer data debt deaths delivery demand density department deposits depreciation description
design development device disease distribution district dose duration earnings education effect
employees energy equipment equity error estimate event expenses exports facility factor fees field
flow frequency fuel function funds gain goods government grants group growth health height
hospital hours households impairment income index industry information input insurance interest
inventory investment item land leases length level liabilities license limit load loans loss
maintenance management margin market materials mean measure members memory method mode model name
network number operations order output parameter participants patients payments pension
performance period plan policy population power pressure price process production profit program
project property provision quality range rate ratio receivables region register requirements
research reserves response result revenue review risk safety salaries sales sample school score
sector securities services shares signal site size source speed staff standard status students
study supply support survey system target tax temperature test time training transfers treatment
type unit use value vehicles voltage volume waste water weight work
""")
ADJECTIVES = split_words("""
accrued active actual additional adjusted annual available average basic clinical commercial
comprehensive confirmed cumulative daily deferred diluted direct domestic effective environmental
estimated external federal final financial fixed foreign general gross high initial internal
international local long-term low maximum medical minimum monthly national net new non-current
normal operating other personal previous primary private proposed public relative reported
residential rural secondary short-term social special technical total urban weighted
""")
VERBS = split_words("""
is are was were has have includes provides shows requires indicates remains increased decreased
used applies contains describes ensure report must should may will can returns allows identify
based
""")
FUNCTION_WORDS = {
    "english": "of|of|the|the|and|and|in|to|for|on|with|by|from|or|at|a|per|as|that|not",
    "romance": "de|de|la|el|en|y|por|con|del|los|da|et|des|le|à|para|e|di",
    "germanic": "der|und|die|in|von|für|mit|im|zu|den|van|het|och|av",
}
SYLLABLES = split_words("""
a al an ar ba ber bi ca cen co con da den di do e el en er es fa fi ga gen gra ha i in ka ker la
le li lo ma men mi mo mu na ne ni no o or pa per po pro ra re ri ro sa schaft se si son sta su ta
te ter ti to ton tra tu u ung va ver vi wa wen za
""")
MONTHS = split_words("""
January February March April May June July August September October November December
""")
UNITS = "%|%|n|mm|kg|mg/L|years|ms|s|m|°C|V|mA|MHz|kWh|ha|km|USD|$|€|£m|$000|t|dB|g/day|No."
HANZI = (
    "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动"
    "同工也能下过子说产种面而方后多定行学法所民得经"
)
HANGUL = (
    "가구국기나다대도동라로리마무보부비사상서성소수시신아어업연원의이인일자장전정제조"
    "주지진체하학한해현화회"
)


class Lexicon:
    """Text in one `language`: english, romance, germanic, chinese or korean."""

    def __init__(self, rng, language):
        self.rng = rng
        self.language = language
        self.is_cjk = language in ("chinese", "korean")
        self.separator = "" if language == "chinese" else " "

    def make_pseudo_word(self):
        if self.is_cjk:
            characters = HANZI if self.language == "chinese" else HANGUL
            return "".join(self.rng.choices(characters, k=self.rng.choice([2, 2, 2, 3, 4])))
        longest = 6 if self.language == "germanic" else 4
        return "".join(self.rng.choices(SYLLABLES, k=self.rng.randint(2, longest)))

    def make_word(self, words=NOUNS):
        if self.language == "english" and self.rng.flip_coin(0.93):
            return self.rng.choice(words)
        return self.make_pseudo_word()

    def make_function_word(self):
        if self.is_cjk:
            return self.make_pseudo_word()[0]
        return self.rng.choose_from(FUNCTION_WORDS[self.language])

    def make_phrase(self, word_count, case="sentence"):
        """Return a noun phrase. `case` is sentence, title, upper or lower."""
        rng, words, was_content = self.rng, [], False
        for index in range(word_count):
            is_last = index == word_count - 1
            if was_content and not is_last and rng.flip_coin(0.45):
                words.append(self.make_function_word())
                was_content = False
                continue
            was_content = is_last or rng.flip_coin(0.65)
            word = self.make_word(NOUNS if was_content else ADJECTIVES)
            if case == "title" or rng.flip_coin(0.04):
                word = word.capitalize()
            if rng.flip_coin(0.03):
                word = self.make_acronym()
            if was_content and not is_last and word_count > 3 and rng.flip_coin(0.08):
                word += ","
            words.append(word)
        text = self.separator.join(words)
        if case == "upper":
            return text.upper()
        return text if case == "lower" else text[0].upper() + text[1:]

    def make_label(self, max_word_count, case="sentence"):
        """Return a phrase, sometimes with a unit, a qualifier or a number."""
        rng = self.rng
        text = self.make_phrase(rng.sample_count(1, max_word_count), case)
        if rng.flip_coin(0.87):
            return text
        return text + rng.choice([
            f" ({rng.choose_from(UNITS)})", f" ({self.make_phrase(rng.randint(1, 3), 'lower')})",
            f" {rng.randint(1, 30)}", f" {self.make_year()}", f" ({self.make_acronym()})",
            f" - {self.make_phrase(1, case)}", f"/{self.make_phrase(1, case)}", ", n (%)",
            f" & {self.make_phrase(1, case)}", f" (Note {rng.randint(1, 20)})",
        ])  # fmt: skip

    def make_sentence(self, word_count, number_rate=0.04):
        rng, words = self.rng, []
        while len(words) < word_count:
            draw = rng.random()
            if draw < number_rate:
                words.append(self.make_inline_number())
            elif draw < 0.38:
                words.append(self.make_function_word())
            else:
                word = self.make_word(rng.choice([NOUNS, NOUNS, NOUNS, ADJECTIVES, VERBS]))
                word = word.capitalize() if rng.flip_coin(0.06) else word
                words.append(word + "," if rng.flip_coin(0.08) else word)
        text = self.separator.join(words).rstrip(",")
        return text[0].upper() + text[1:] + ("。" if self.language == "chinese" else ".")

    def make_paragraph(self, word_count, number_rate=0.04):
        sentences = []
        while word_count > 0:
            length = min(max(word_count, 3), self.rng.randint(6, 28))
            sentences.append(self.make_sentence(length, number_rate))
            word_count -= length
        return self.separator.join(sentences)

    def make_inline_number(self):
        rng = self.rng
        value = rng.sample_log_uniform(1, 900)
        return rng.choice([
            f"{value:.0f}", f"{value:.1f}%", f"({value:.1f}%)", self.make_year(), f"[{value:.0f}]",
            f"${value:.1f} million", f"{value * 97:,.0f}", f"(n = {value:.0f})", f"{value:.2f}",
            f"Table {rng.randint(1, 9)}", f"{value:.1f} ± {value / 7:.1f}",
        ])  # fmt: skip

    def make_year(self):
        return str(self.rng.randint(1985, 2029))

    def make_acronym(self):
        return "".join(self.rng.choices("ABCDEFGHILMNOPRSTUVW", k=self.rng.randint(2, 4)))

    def make_proper_name(self, max_word_count=2):
        word_count = self.rng.sample_count(1, max_word_count)
        return " ".join(self.make_pseudo_word().capitalize() for _ in range(word_count))

    def make_person_name(self):
        first, last = self.make_proper_name(1), self.make_proper_name(1)
        initial = self.make_acronym()[0]
        return self.rng.choice([f"{first} {last}"] * 3 + [f"{first} {initial}. {last}"])

    def make_address(self):
        rng = self.rng
        lines = [
            self.make_person_name(),
            f"{self.make_proper_name()} {rng.choose_from('Ltd|Inc.|GmbH|LLC|University')}",
            f"{rng.randint(1, 999)} {self.make_proper_name()} {rng.choose_from('St|Road|Ave.')}",
            f"{self.make_proper_name()}, {self.make_acronym()[:2]} {rng.randint(10000, 99999)}",
            f"Tel: {rng.randint(100, 999)} {rng.randint(100, 999)} {rng.randint(1000, 9999)}",
            f"{rng.choice(NOUNS)}@example.org",
        ]
        return lines[rng.randint(0, 1) : rng.randint(4, 6)]
