"""Stanford's Penn Treebank tokenizer (CoreNLP 3.4.1), giving the lower-cased tokens that pycocoevalcap scores.

The rules are regular expressions over a text's *shape*, in which each non-ASCII character is replaced by one
placeholder for its class (é for a lower-case letter, ÿ for a digit). That keeps them short and quick to compile.
At each position the longest match wins, lookahead included, and the earlier rule wins a tie.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from itertools import chain

from ... import limits
from ...errors import InputError, TextLimitError

# Character classes. The ranges were measured on the Java tokenizer, which knows Unicode 6.2 and drops every character
# that it has no rule for, including all above U+FFFF.

UPPER, LOWER = "É", "é"
MARK = "ª"  # joins letters into a word, but is not allowed beside a hyphen
DIGIT = "ÿ"
SYMBOL = "©"  # a token of its own
DROPPED = "\x7f"

_RANGES = {
    MARK: """
        2C2-2C5 2D2-2DF 2E5-2EB 2ED 2EF-36F 375 378-379 384-385 3F6 483-487 55A-55F 591-5BD 5BF 5C1-5C2 5C4-5C5 5C7
        615-61A 64B-65E 670 6D6-6E4 6E7-6ED 6FD-6FE 70F 711 730-74C 7A6-7B0 7EB-7F3 900-903 93C 93E-94E 951-955 962-963
        981-983 9BC 9BE-9C4 9C7-9C8 9CB-9CD 9D7 9E2-9E3 A01-A03 A3C A3E-A4F A81-A83 ABC ABE-ACF B82 BBE-BC2 BC6-BC8
        BCA-BCD C01-C03 C3E-C56 D3E-D44 D46-D48 E31 E34-E3A E47-E4E EB1 EB4-EBC EC8-ECD""",
    SYMBOL: """
        A1 A5-A9 AC AE-B1 B4 B6-B8 BF D7 F7 37E 387 589 5BE 5C0 5C3 5C6 5F3-5F4 600-603 606-60C 614 61B 61E-61F 66A 66D
        6D4 700-70D 7F6-7F8 964-965 E3F E4F 1FBD 2016-2017 2020-2023 2030-2038 203B 203E-2042 207C-207E 208C-208E 20A4
        2100-2101 2103-2106 2108-2109 2114 2116-2118 211E-2123 2125 2127 2129 212E 213A-213B 2140-2144 214A-214D 214F
        2155-215E 2190-2BFF 3002 3012 30FB FF01-FF0F FF1A-FF20 FF3B-FF40 FF5B-FF65 FFE0-FFE1 FFE5-FFE6""",
    "²": "B2-B3 B9 2070 2074-2079",
    "₂": "2080-2089",
    "⁺": "207A-207B 208A-208B",
    "‐": "58A 2010-2011",
    "—": "96-97 2013-2015",
    "’": "92 2019",
    "‘": "91 2018 201B",
    "“": "93-94 AB BB 201A 201C-201F 2039-203A",
    "٫": "66B-66C",
    "¤": "80 A2-A4 BC-BE 20A0 20AC 2153-2154",  # a symbol that is written another way
    "\xad": "AD",
    "…": "2026",
    "⁄": "2044",
    "、": "3001",
    LOWER: "1885-1886",
    # Letters and digits that came after Unicode 6.2.
    DROPPED: """
        37F 528-52F 560 588 5EF 860-89F 8A1 8AD-8C9 978 980 9FC AF9 C34 C5A C5C-C5D C80 CDC-CDD D04 D54-D56 D5F DE6-DEF
        E86 E89 E8C E8E-E93 E98 EA0 EA8-EA9 EAC 13F5-13FD 16F1-16F8 170D 171F 1878 191D-191E 19B0-19C0 19C8-19C9 1B4C
        1C80-1CBF 1CF2-1CF3 1CFA 2C2F 2C5F 312E-312F 31BB-31BF 4DB6-4DBF 9FCD-9FFF A698-A69D A78F A794-A79F A7AB-A7F7
        A8FD-A8FE A9E0-A9FE AA7E-AA7F AB30-ABBF 10000-10FFFF""",
}


@cache
def _ranges() -> list[tuple[int, int, str]]:
    bounds = ((span.split("-"), placeholder) for placeholder, spans in _RANGES.items() for span in spans.split())
    return [(int(ends[0], 16), int(ends[-1], 16), placeholder) for ends, placeholder in bounds]


class _Placeholders(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        placeholder = char if code < 128 else next((each for low, high, each in _ranges() if low <= code <= high), None)
        if placeholder is None:
            letter = UPPER if char.isupper() else LOWER
            placeholder = letter if char.isalpha() else DIGIT if char.isdecimal() else DROPPED
        self[code] = placeholder
        return placeholder


_PLACEHOLDERS = _Placeholders()


def _shape_of(text: str) -> str:
    """Give a string of the same length, with each character outside ASCII replaced by its class's placeholder."""
    return text if text.isascii() else text.translate(_PLACEHOLDERS)


# Token rules


class Rule:
    """A kind of token: its pattern, the lookahead that must follow it (`then`), and its output form (`spell`).

    For speed, a rule is compiled and tried only where the text up to the next space has a character in `needs`.
    """

    def __init__(self, token: str, *, then: str = "", needs: str = "", spell: Callable[[str], str] = str) -> None:
        self._source = f"({token})(?:{then})"
        self.needs = frozenset(needs)
        self.spell = spell

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._source)


def _any_case(words: str) -> str:
    """Match any of the words, longest first."""
    return f"(?ai:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


# These may end a sentence, so they keep their full stop even with a letter straight after it.
_CLOSING = """
    al ala apr ariz assn aug bancorp bhd bldg blvd bros calif co colo conn corp cos ct dak dec esq est etc ext feb fla
    fri ga inc ind intl jan jr jul jun kan kans ky ltd mar md mich minn mo mon mont neb nev nov oct okla penn plc rd rt
    sep sept seq sq sr sys tel tenn thu thurs tue tues univ va vt wed wis wisc wyo"""
_CLOSING_IF_CAPITAL = "ark az del ill la mass miss ore pa tex wash"
_TITLES = """
    adj adm adv alex assoc asst atty attys ave brig capt cf cie cmdr col comdr cpl dept det dr drs elec ens ft gen gov
    govs hon insp invt jos lieut lt maj messrs mlle mme mr mrs ms msgr mt natl pfc ph pres prof profs pvt rep reps rev
    sen sens sfc sgt spc st ste supt supts treas vs wm"""
_BEFORE_NUMBERS = "art ca fig figs no nos op pp prop"
_SENTENCE_OPENERS = """
    a about according additionally after an as at but earlier he her here however if in it last many more mr\\. ms\\.
    now once one other our she since so some such that the their then there these they this we what when while yet
    you"""
_FILE_TYPES = """
    bat bmp c cgi class cpp dll doc docx exe gif gz h htm html jar java jpeg jpg mov mp3 pdf php pl png ppt ps py sql
    tar txt wav x xml zip"""

# A full stop after any other word of two or more ASCII letters is a token of its own, whatever follows.
ABBREVIATIONS = frozenset(
    f"{_CLOSING} {_CLOSING_IF_CAPITAL} {_TITLES} {_BEFORE_NUMBERS} mfg mtg".split()
    + [f"{start}{end}" for start in ("pt", "ppt") for end in ("e", "y", "es", "ys")]
)
SPLIT_WORDS = frozenset(["cannot", "gonna", "wanna", "gotta", "lemme", "gimme"])  # split after the third letter


def _capitalised(words: str) -> str:
    return f"(?=[A-Z]){_any_case(words)}"


_D = "[0-9ÿ]"
_ALPHA = "[A-Za-zÉé]"
_ALNUM = "[A-Za-zÉé0-9ÿ]"
_ACCENTED = "&[aeiouAEIOU](?ai:acute|grave|uml);"
_LETTER = f"(?:[A-Za-zÉéª\xad]|{_ACCENTED})"
_LETTER_OR_DIGIT = f"(?:[A-Za-zÉéª\xad0-9ÿ]|{_ACCENTED})"
_WORD = f"{_LETTER}{_LETTER_OR_DIGIT}*+(?:[.!?]{_LETTER}{_LETTER_OR_DIGIT}*+)*"
_APOS = "(?:['’]|&(?ai:apos);)"
_LOOSE_APOS = "(?:['’`‘]|&(?ai:apos);)"
_APOS_CHARS = "'’`‘&"
_DIGITS = "0123456789ÿ"
_CLITIC = f"{_APOS}(?ai:[msd]|re|ve|ll)"
_NOT = f"[nN]{_LOOSE_APOS}[tT]"
_NAME = "[A-Za-z][A-Za-z0-9_:.-]*+"
_TAG = f"<(?:[!?][A-Za-z-][^>\n]*+|{_NAME}(?: {_NAME}(?: ?= ?(?:'[^'\n]*+'|\"[^\"\n]*+\"))?)*+ ?/?|/{_NAME}) ?>"
_ACRONYM = r"(?:(?ai:canada|sino|korean|eu|japan|non)-(?ai:u\.s)|(?ai:u\.s\.-u\.(?:k|s\.s\.r))|[A-Za-z](?:\.[A-Za-z])+)"
_CLOSING_ABBREVIATION = (
    rf"(?:{_any_case(_CLOSING)}|{_capitalised(_CLOSING_IF_CAPITAL)}|[Pp]?[Pp][Tt][ey][Ss]?|(?ai:(?:ph|ed)\.d))\."
)
_TITLE = f"(?:{_ACRONYM}|{_any_case(_TITLES)}|[Mm][ft][Gg]|[A-Za-z])"
_PART = f"(?:[dDoOlL]{_LOOSE_APOS}{_ALNUM})?{_ALNUM}+"
_COMPOUND = f"{_PART}(?:[-_‐]{_PART})*"
_DOTTED_COMPOUND = rf"[A-Za-z0-9][A-Za-z0-9.,\xad]*+(?:-(?:{_ACRONYM}\.|[A-Za-z0-9\xad]+))+"
_INITIALS = "[A-Z]++(?:(?:&(?ai:amp);|[+&])[A-Z]+)+"
_SLASHED = "[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}"
_URL_END = '[^ \n"<>|.!?(){},-]'
_URL_PATH = f'[^ \n"<>|()]+{_URL_END}'
_EYE = "[-^x=~<>']"
_IN_SENTENCE = "[,;:、]"
_QUOTE = "[`‘’“]"

_BRACKETS = {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
_SYMBOLS = {"¢": "cents", "£": "#", "¼": "1/4", "½": "1/2", "¾": "3/4", "⅓": "1/3", "⅔": "2/3"}
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&nbsp;": ""}
_QUOTES = str.maketrans(
    dict.fromkeys("\x91‘‛‹", "`")
    | dict.fromkeys("\x92’›", "'")
    | dict.fromkeys("\x93“«", "``")
    | dict.fromkeys('\x94”»"', "''")
)


def _quotes(token: str) -> str:
    return token.replace("&apos;", "'").replace("&quot;", "''").translate(_QUOTES)


def _unbroken(token: str) -> str:
    return token.replace(" ", "\xa0")


def _round_brackets(token: str) -> str:
    return _unbroken(token).replace("(", "-lrb-").replace(")", "-rrb-")


def _no_soft_hyphens(token: str) -> str:
    return token.replace("\xad", "") or "-"


def _ampersands(token: str) -> str:
    return re.sub("(?i)&amp;", "&", token)


RULES = (
    Rule(r"[cC]\+\+|[cCfF]#", needs="+#"),
    Rule(f"(?={_any_case(' '.join(SPLIT_WORDS))})...", then="(?ai:not|..)"),
    Rule("'[tT]", then="(?ai:is|was)", needs="'"),
    Rule(_TAG, needs="<", spell=_unbroken),
    Rule("&(?ai:md|mdash|ndash);|—", needs="&—", spell=lambda _: "--"),
    Rule("&(?ai:amp|lt|gt|nbsp);", needs="&", spell=lambda token: _ENTITIES[token.lower()]),
    Rule("&(?ai:ht|tl|ur|lr|qc|ql|qr|odq|cdq|#[0-9]+);", needs="&"),
    # Words and contractions
    Rule(_WORD, then=_CLITIC, needs=_APOS_CHARS, spell=_no_soft_hyphens),
    Rule("[A-Za-z\xad]*[A-MO-Za-mo-z]\xad*", then=_NOT, needs=_APOS_CHARS, spell=_no_soft_hyphens),
    Rule(_WORD, spell=_no_soft_hyphens),
    Rule(f"{_APOS}(?ai:em|till?|cause|[2-9]0s|n{_APOS}?)", needs=_APOS_CHARS),
    Rule(f"(?ai:[ldj]|dunkin|somethin|ol){_APOS}", needs=_APOS_CHARS),
    Rule(f"[A-HJ-XZn]{_LOOSE_APOS}{_ALPHA}{{2,}}", needs=_APOS_CHARS),
    Rule(f"{_ALPHA}+[aeiouyAEIOUY]{_LOOSE_APOS}[aeiouA-Z]{_ALPHA}*", needs=_APOS_CHARS),
    Rule(rf"(?ai:cont'd\.?|nor'easter|c'mon|e'er|s'mores|ev'ry|li'l|nat'l|o{_LOOSE_APOS}o)", needs=_APOS_CHARS),
    Rule(f"[yY]{_APOS}", then=_ALPHA, needs=_APOS_CHARS),
    # Addresses
    Rule(f'(?ai:https?)://[^ \n"<>|(){{}}]+{_URL_END}', needs="/"),
    Rule(rf'(?ai:www)\.(?:[^ \n"<>|.!?(){{}},]++\.)+[a-zA-Z]{{2,4}}/{_URL_PATH}', needs="/"),
    Rule(r'(?ai:www)\.(?:[^ \n"<>|.!?(){},]++\.)+[a-zA-Z]{2,4}', needs="."),
    Rule(rf"""(?:[^ \n"`'<>|.!?(){{}},-_$]++\.){{1,20}}(?ai:com|net|org|edu)(?:/{_URL_PATH})?""", needs="."),
    Rule(r'(?:<|&(?ai:lt);)?[a-zA-Z0-9][^ \n"<>|(){}]*@(?:[^ \n"<>|(){}.]+\.)*[^ \n"<>|(){}.]+>?', needs="@"),
    Rule(f"@[a-zA-Z_][a-zA-Z_0-9]*|#{_LETTER}+", needs="@#"),
    Rule(_CLITIC, then="[^A-Za-z]", needs=_APOS_CHARS, spell=_quotes),
    Rule(_NOT, then="[^A-Za-z]", needs=_APOS_CHARS, spell=_quotes),
    # Numbers
    Rule(f"{_D}{{1,2}}[-/]{_D}{{1,2}}[-/]{_D}{{2,4}}", needs=_DIGITS),
    Rule(f"[-+]?(?:{_D}*+(?:[.:,\xad٫]{_D}+)+|{_D}+)", needs=_DIGITS, spell=_no_soft_hyphens),
    Rule("⁺?(?:²+|₂+)", needs="²₂"),
    Rule(rf"(?:{_D}{{1,4}}[- ])?{_D}{{1,4}}(?:\\?/|⁄){_D}{{1,4}}", needs=_DIGITS, spell=_unbroken),
    Rule(
        rf"(?ai:-[lr][rcs]b-|c\.d\.s|pro-|anti-|s&(?:amp;)?(?:p-500|ls)|cap{_APOS}n|c{_APOS}est)",
        needs="-." + _APOS_CHARS,
        spell=_ampersands,
    ),
    Rule(rf"{_SLASHED}(?:\\?/{_SLASHED}){{1,2}}", needs="/"),
    Rule(r"[A-Z]*+\$", needs="$"),
    Rule("¤", needs="¤", spell=lambda token: _SYMBOLS.get(token, "$")),
    # Full stops
    Rule("[A-Za-z]", then=rf"\. (?:{_capitalised(_SENTENCE_OPENERS)}|{_TAG})[ \n]", needs="."),
    Rule(_any_case(_BEFORE_NUMBERS) + r"\.", then=f" ?{_D}", needs="."),
    Rule(_CLOSING_ABBREVIATION, then="(?s:..)", needs="."),
    Rule(_TITLE + r"\.", needs="."),
    Rule(_TITLE, then="[ \n]", needs="."),
    Rule(f"{_APOS}[0-9][0-9]", then="[ \n]", needs=_APOS_CHARS),
    Rule(rf"{_LETTER_OR_DIGIT}++(?:\.{_LETTER_OR_DIGIT}++)*\.{_any_case(_FILE_TYPES)}", then="[ \n.?!,]", needs="."),
    Rule(_WORD + r"\.", then=_IN_SENTENCE, needs=".", spell=_no_soft_hyphens),
    Rule(
        r"(?:\([0-9]{2,3}\) ?|\+{0,2}(?:[0-9]{2,4}[- ])?[0-9]{2,4}[- ])[0-9]{3,4}[- ]?[0-9]{3,5}",
        needs=_DIGITS,
        spell=_round_brackets,
    ),
    Rule(r"(?:\+{0,2}[0-9]{2,4}\.)?[0-9]{2,4}\.[0-9]{3,4}\.[0-9]{3,5}", needs=_DIGITS),
    # Punctuation
    Rule('"|&(?ai:quot);', needs='"&', spell=_quotes),
    Rule(r"[<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]]", then="[^A-Za-z0-9]", needs=":;=", spell=_round_brackets),
    Rule(rf"{_EYE}_{_EYE}|\({_EYE}[_.]?{_EYE}\)|\([\^x=~<>']-[\^x=~<>'`]\)", needs="_(", spell=_round_brackets),
    Rule(r"[()\[\]{}]", needs="()[]{}", spell=_BRACKETS.__getitem__),
    Rule("-+", needs="-", spell=lambda token: "--" if len(token) in (3, 4) else token),
    Rule(r"\.{3,5}|(?:\. ){2,4}\.|…", needs=".…", spell=lambda _: "..."),
    Rule(r"@+|#+|_+|\*+|(?:\\\*){1,3}|[?!]+|<<|>>", needs="@#_*?!<>"),
    # Compounds
    Rule(_DOTTED_COMPOUND + r"\.", then=_IN_SENTENCE, needs=".", spell=_no_soft_hyphens),
    Rule(_DOTTED_COMPOUND, needs="-", spell=_no_soft_hyphens),
    Rule(_COMPOUND + r"\.", then=_IN_SENTENCE, needs="."),
    Rule(_COMPOUND),
    Rule(_INITIALS + r"\.", then=_IN_SENTENCE, needs="+&", spell=_ampersands),
    Rule(_INITIALS, needs="+&", spell=_ampersands),
    # Quotation marks
    Rule("'", then="[A-Za-z][^ \n]", needs="'", spell=lambda _: "`"),
    Rule(_CLITIC, needs=_APOS_CHARS, spell=_quotes),
    Rule(_NOT, needs=_APOS_CHARS, spell=_quotes),
    Rule(f"''|{_QUOTE}{{1,2}}|{_APOS}", needs=_APOS_CHARS + "“", spell=_quotes),
    Rule(r"[!-~©⁺⁄、]"),
)


# Tokenizing

MAX_WORDS = 100_000

# Brackets are absent: pycocoevalcap means to drop them, but looks for them in capitals after lower-casing.
_PUNCTUATION = frozenset(["", "''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"])
_RULE_CHARS = frozenset().union(*(rule.needs for rule in RULES))
# The limit on tokens other than plain words and compounds. Without it, text with no spaces takes quadratic time.
_MAX_TOKEN_CHARS = 1_000
_END = "\n\n"  # pycocoevalcap puts each text on a line, with more to follow


def tokenize(text: str) -> list[str]:
    """Give the tokens that the three metrics are computed from: Stanford PTB, lower-cased, without punctuation.

    >>> tokenize("It's a 35mm close-up (f/2), isn't it?")
    ['it', "'s", 'a', '35mm', 'close-up', '-lrb-', 'f/2', '-rrb-', 'is', "n't", 'it']
    """
    return Tokenizer().tokens(text, "The text")


def within_limit(words: list[str], name: str) -> list[str]:
    if len(words) > MAX_WORDS:
        raise TextLimitError(f"{name} has more than the limit of {MAX_WORDS:,} words. Shorten it.")
    return words


class Tokenizer(dict[str, list[str] | None]):
    """Caches the tokens of each run of non-space characters, or None if they depend on what follows the run."""

    def __missing__(self, run: str) -> list[str] | None:
        tokens = _plain_word(run)
        if tokens is None and not _looks_ahead(run):
            tokens, _ = _by_rules(run + _END, _shape_of(run) + _END, 0)
        self[run] = tokens
        return tokens

    def tokens(self, text: object, name: str) -> list[str]:
        if not isinstance(text, str):
            raise InputError(f"{name} is {type(text).__name__}, not text. Give a string, even if it is empty.")
        if len(text) > limits.MAX_TEXT_CHARS:
            raise TextLimitError(f"{name} has more than the limit of {limits.MAX_TEXT_CHARS:,} characters. Shorten it.")
        runs = text.split()
        found = list(map(self.__getitem__, runs))
        if None in found:
            line = " ".join(runs) + _END
            shape = _shape_of(line)
            place = start = 0
            for unknown in [number for number, tokens in enumerate(found) if tokens is None]:
                if unknown >= place:
                    start += sum(map(len, runs[place:unknown])) + unknown - place
                    tokens, end = _by_rules(line, shape, start)
                    spanned = line.count(" ", start, end)
                    place, start = unknown + spanned + 1, end + 1
                    found[unknown:place] = [tokens, *[None] * spanned]
        return within_limit(list(chain.from_iterable(filter(None, found))), name)


def _plain_word(run: str) -> list[str] | None:
    """Tokenize the most common case, a word with at most one punctuation mark, without trying the rules."""
    word = (run[:-1] if run[-1] in ".,:;" else run).lower()
    if not (run.isascii() and word.isalpha()) or word in SPLIT_WORDS:
        return None
    return None if run[-1] == "." and (len(word) == 1 or word in ABBREVIATIONS) else [word]


def _looks_ahead(run: str) -> bool:
    """Say whether a rule could read on past the run: "No. 5", "2 1/2", "(020) 555 0100", a tag with attributes."""
    return run[-1] == "." or run.removesuffix(")")[-1:].isdecimal() or "<" in run


def _by_rules(line: str, shape: str, position: int) -> tuple[list[str], int]:
    """Tokenize up to the first space that no token spans. Gives the tokens, and that space's position."""
    tokens: list[str] = []
    run_end = -1
    while shape[position] not in " \n" and len(tokens) <= MAX_WORDS:
        if position > run_end:
            run_end = shape.find(" ", position) % len(shape)
            rules = _rules_for(_RULE_CHARS.intersection(shape[position:run_end]))
        longest, best, token_end = position, None, position + 1
        for rule in rules:
            match = rule.pattern.match(shape, position, position + _MAX_TOKEN_CHARS if rule.needs else len(shape))
            if match and match.end() > longest:
                longest, best, token_end = match.end(), rule, match.end(1)
        if best and (token := best.spell(line[position:token_end]).lower()) not in _PUNCTUATION:
            tokens.append(token)
        position = token_end
    return tokens, position


@lru_cache(maxsize=1024)
def _rules_for(chars: frozenset[str]) -> list[Rule]:
    return [rule for rule in RULES if not rule.needs or rule.needs & chars]
