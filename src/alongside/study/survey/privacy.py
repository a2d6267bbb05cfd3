"""Keeping what identifies people out of everything that is written or printed.

Only columns that the study asks for are read, and participants go by the schedule's codes. That leaves free
text and messages, from which `Redactor` takes what the exports say about anyone, and whatever looks like it.
"""

import ipaddress
import re
import unicodedata
from collections.abc import Iterable

from alongside.study.names import fold, plain
from alongside.study.survey.sheets import Sheet

REMOVED = "[removed]"
IDENTIFYING = re.compile(
    r"\b((user|sur|first|last|full|nick|vor|nach|for|efter)? ?(name|navn)s?|(pre)?nom|nombre|apellidos?|naam"
    r"|initials|signature|e ?mail\w*|mail|courriel|correo|ip|ipaddress|ipaddr|add?resse?|(tele)?phone|mobile"
    r"|location\w*|lat(itude)?|lon(gitude)?|lng|gps|coordinates|(home)?town|city|zip|post(al)? ?code|you live"
    r"|recipient\w*|external ?(data )?reference|birth ?(date|day)|date of birth)\b"
)
THING = r"(robot|condition|controller|algorithm|file|task|survey|form|site|trial)s?"
HARMLESS = re.compile(
    rf"\b({THING}( s)? (name|location)|(name|location) of the {THING}|mobile {THING}|to address"
    r"|name (one|two|three|an?|any\w*|some\w*))\b"
)
EMAIL = re.compile(r"(?<![\w.+%'-])([\w.+%'-]+) ?(?:@|[(\[]at[)\]]) ?[\w-]+(?:\.[\w-]+)+")
SHAPES = re.compile(
    r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\d)"  # IPv4
    r"|(?<![\d.])-?\d{1,3}[.,]\d{4,}"  # a latitude or longitude
    r"|(?<![\d.])-?\d{1,2}\.\d{2,}°? ?[NS]?, ?-?\d{1,3}\.\d{2,}°?"  # or both, more roughly
    r"|(?<![\w.])\+?\(?\d(?:[ ().-]{0,2}\d){8,14}(?!\d)"  # a telephone number
)
IPV6 = re.compile(r"(?<![\w:])[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,7}(?![\w:])")
INTRODUCTION = re.compile(
    r"((?i:\b(?:my|his|her|their|partner'?s) name is ))[^\W\d_]+(?:[ -][A-Z][^\W\d_]+){0,3}"
)
WORD, CODE = re.compile(r"[^\W\d_]+"), re.compile(r"[^\W_]+(?:[-.][^\W_]+)*")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
FILLER = ("the", "of", "and", "in", "at", "no", "na", "not", "none", "yes", "robot", "test", "csv", "xlsx")
PLACEHOLDERS = ("anonymous",)  # what Qualtrics writes in place of a name
UNSEEN = "\n\t \u00a0\u202f\u3000\u200c\u200d"  # spaces and joiners; other control characters are dropped
UNSPACED = "\u2e80"  # from here on are scripts that have no spaces between words


def identifies(header: Iterable[str]) -> bool:
    """Whether a column holds names, addresses or locations, going by its name or its question."""
    spelt = (re.sub(r"[\W_]+", " ", fold(HUMP.sub(" ", name))).strip() for name in header)
    return any(IDENTIFYING.search(HARMLESS.sub("", name)) for name in spelt)


class Redactor:
    def __init__(self, public: Iterable[str]) -> None:
        """`public` are the study's own names, which stay even if a column called Location holds them."""
        self._public = {
            fold(word) for name in (*public, *FILLER, *PLACEHOLDERS) for word in WORD.findall(name)
        }
        self._words, self._codes, self._unspaced = set[str](), set[str](), set[str]()

    def learn(self, private: str) -> None:
        """Each word of a name or place, or the whole of a code."""
        private = unicodedata.normalize("NFKC", private)
        local = EMAIL.sub(r"\1", private)
        if len(private) > 2 and (any(c.isalpha() for c in private) or len(private) > 4):
            self._codes.add(plain(local))
        words = [part for word in WORD.findall(local) for part in (word, *HUMP.split(word))]
        self._unspaced |= {word for word in words if min(word) >= UNSPACED}
        shortest = 3 if any(c.isdigit() for c in local) else 2
        spellings = (*words, "".join(WORD.findall(local)))
        self._words |= {fold(word) for word in spellings if len(word) >= shortest} - self._public
        self._codes -= self._public

    def learn_code(self, code: str) -> None:
        self._codes.add(plain(code))

    def learn_from(self, sheet: Sheet) -> None:
        places = {place for place, header in enumerate(sheet.headers) if identifies(header)}
        cells = ((place, cell) for row in (*sheet.rows, *sheet.previews) for place, cell in row.cells.items())
        for cell in {cell for place, cell in cells if place in places or EMAIL.fullmatch(cell)}:
            self.learn(cell)

    def __call__(self, text: str) -> str:
        text = "".join(c for c in unicodedata.normalize("NFC", text) if c.isprintable() or c in UNSEEN)
        text = IPV6.sub(
            lambda found: REMOVED if _is_address(found[0]) else found[0], EMAIL.sub(REMOVED, text)
        )
        text = INTRODUCTION.sub(rf"\1{REMOVED}", SHAPES.sub(REMOVED, text))
        text = CODE.sub(lambda found: REMOVED if plain(found[0]) in self._codes else found[0], text)
        text = WORD.sub(lambda found: REMOVED if self._is_private(found[0]) else found[0], text)
        return re.sub(rf"{re.escape(REMOVED)}(?:[ ,-]*{re.escape(REMOVED)})+", REMOVED, text)

    def _is_private(self, word: str) -> bool:
        if max(word) >= UNSPACED and any(name in word for name in self._unspaced):
            return True
        return any(fold(part) in self._words for part in (word, *HUMP.split(word)))


def _is_address(text: str) -> bool:
    try:
        return not ipaddress.IPv6Address(text).is_unspecified
    except ValueError:
        return False
