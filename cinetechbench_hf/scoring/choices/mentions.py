"""Finding where a sentence mentions options: by letter, by position ("the third option") or by their text."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from .moves import MoveFinder
from .text import plain

# Options by their text, however it is spaced and inflected

# Scripts that are written without spaces, or with particles attached, are compared character by character.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"[^\W\d_{_UNSPACED}]+(?:'[a-z]+)?|(?:(?<!\w)-|√)?\d+(?:[./]\d+)*|[{_UNSPACED}&+^%,;:.()?]")
_STOP_WORDS = frozenset(["a", "an", "the", "its", "his", "her", "their"])
_COMPOUND = re.compile(r"(close|back|side|top|under|fish|counter|anti|ultra)(ups?|light\w*|lit|eye|clockwise|wide)")
_SAME_TERM = {
    "&": "and",
    "anti": "counter",
    "lit": "light",
    "static": "fix",
    "stationary": "fix",
    "length": "len",
    "extremely": "extrem",
    "softly": "soft",
    "framing": "framing",  # a frame is something else
    **dict.fromkeys(["symmetric", "symmetry", "symmetrically"], "symmetrical"),
    **dict.fromkeys(["center", "centre", "centered", "centred", "centrally"], "central"),
    **{word: str(number) for number, word in enumerate(["two", "three", "four", "five", "six"], start=2)},
}
_INFLECTION = re.compile(r"(?<=\w\w)wards?$|(?<=\w{3})(?:(?<=([nptgm]))\1)?(?:ing|ed)$|(?<=\w{3})(?:e|es|(?<!s)s)$")
_GENERIC_NOUNS = frozenset(["shot", "light", "len", "view", "composition", "angl"])  # may be left off an option's end
_DISTINCTIVE = frozenset(["telephoto", "macro", "profil", "dutch"])
_NEVER_SKIPPED = frozenset(["or", "and", "not", "no", "nor", "but", "than", "is", "are", "then", *",;:.()?"])
_CAPITAL_ARTICLE = re.compile(r"\bA (?!is\b|and\b|or\b)(?=\w)")
_GLOSS = re.compile(r" ?[:(]| - ")
_LETTER_AS_TEXT = re.compile(r"\(?([A-Za-z])\)?")

_NOT_OFFERED: frozenset[str | None] = frozenset([None])


class Mention(NamedTuple):
    """A span of a sentence that names one option, or a list of them such as "A, B or C"."""

    start: int
    end: int
    choices: frozenset[str | None]  # None stands for a letter or a technique that is not on offer
    by_letter: bool = False
    by_text: bool = False
    weak: bool = False  # may be an ordinary word, like "long", so it counts only where it is given as the answer
    bare: bool = False  # a letter without brackets, "option" or its text, which may be a variable or a name


class _Name(NamedTuple):
    letter: str
    terms: tuple[str, ...]
    is_whole: bool
    weak: bool


class _TextFinder:
    def __init__(self, options: Mapping[str, str]) -> None:
        names = [name for letter, text in options.items() for name in _names(letter, plain(text))]
        names += _without_shared_ending([name for name in names if name.is_whole])
        self._vocabulary = {term for name in names for term in name.terms}
        self._by_first_term: dict[str, list[_Name]] = {}
        for name in names:
            self._by_first_term.setdefault(name.terms[0], []).append(name)

    def find(self, sentence: str) -> Iterator[tuple[int, int, frozenset[str], bool]]:
        """Yield (start, end, letters, weak) for the longest name at each word: "medium close-up" is not "medium"."""
        if self._by_first_term.keys().isdisjoint(_terms_of(sentence)):
            return
        spans = [(term, token.span()) for token in _TOKEN.finditer(sentence) for term in _terms(token[0])]
        terms = [term for term, _ in spans]
        for first, term in enumerate(terms):
            fits = [
                ((last, name.is_whole, len(name.terms)), name)
                for name in self._by_first_term.get(term, ())
                if (last := self._last_term(name.terms, terms, first)) is not None
            ]
            if fits:
                best, name = max(fits)
                letters = frozenset(other.letter for fit, other in fits if fit == best)
                yield spans[first][1][0], spans[best[0]][1][1], letters, name.weak

    def _last_term(self, name: Sequence[str], terms: Sequence[str], first: int) -> int | None:
        """Match a name from `first` and give its last index. A long one may skip two words: "put it (back) on top"."""
        skips_left = 2 if len(name) > 3 and name[0].isascii() else 0
        at = first
        for wanted in name[1:]:
            is_absent_pronoun = wanted in ("it", "them") and terms[at + 1 : at + 2] != [wanted]
            if is_absent_pronoun and skips_left:  # "putting (the bun) on top"
                continue
            at += 1
            if wanted in ",;:.()?" and terms[at : at + 1] != [wanted]:  # an option's commas may be "and", or nothing
                at -= terms[at : at + 1] not in (["and"], ["with"])
                continue
            while at < len(terms) and terms[at] != wanted:
                if not skips_left or terms[at] in _NEVER_SKIPPED or terms[at] in self._vocabulary:
                    return None
                at, skips_left = at + 1, skips_left - 1
            if at >= len(terms):
                return None
        return min(at, len(terms) - 1)


def _names(letter: str, option: str) -> Iterator[_Name]:
    """Yield an option's whole text, and the shorter names by which people call it."""
    option = _CAPITAL_ARTICLE.sub("", option)
    whole = _terms_of(option.rstrip(". "))
    if not whole or _LETTER_AS_TEXT.fullmatch(option):
        return
    yield _Name(letter, whole, True, weak=len(whole) == 1 and len(option) == 1 and not option.isdigit())
    unglossed = _terms_of(_GLOSS.split(option)[0])  # "Close-Up (CU)", "Close-Up: the face"
    if unglossed and unglossed != whole:
        yield _Name(letter, unglossed, False, weak=False)
    if len(parts := option.split(", ")) == 2 and "then" not in whole:  # "Hard light, Top light" has no order
        yield _Name(letter, _terms_of(f"{parts[1]}, {parts[0]}"), False, weak=False)
    if len(alternatives := re.split(r"(?<=[a-z]{3}) ?/ ?", option)) == 2:  # "Ultra Wide / Fisheye"
        yield from (_Name(letter, terms, False, weak=False) for terms in map(_terms_of, alternatives) if terms)
    if len(unglossed) > 1 and unglossed[-1] in _GENERIC_NOUNS:
        short = unglossed[:-1]
        yield _Name(letter, short, False, weak=len(short) == 1 and short[0] not in _DISTINCTIVE)
    elif len(unglossed) > 1 and option.split()[0].endswith("ing"):  # "playing basketball"
        yield _Name(letter, unglossed[1:], False, weak=True)


def _without_shared_ending(names: Sequence[_Name]) -> list[_Name]:
    """Give "the second" for "the second image", as in "the second and third images"."""
    endings = Counter(name.terms[-1] for name in names)
    return [
        _Name(name.letter, name.terms[:-1], False, weak=True)
        for name in names
        if len(name.terms) == 2 and endings[name.terms[-1]] > 1 and name.terms[-1] not in _GENERIC_NOUNS
    ]


def _terms_of(text: str) -> tuple[str, ...]:
    return tuple([term for token in _TOKEN.findall(text) for term in _terms(token)])


@lru_cache(maxsize=1 << 16)
def _terms(token: str) -> tuple[str, ...]:
    if token == "A":  # as in "Point A"
        return (token,)
    word = token.lower().removesuffix("'s")
    words = compound.groups() if (compound := _COMPOUND.fullmatch(word)) else (word,)
    return tuple(_SAME_TERM.get(word) or _INFLECTION.sub("", word) for word in words if word not in _STOP_WORDS)


_TYPED_LETTER = re.compile(
    r"\s*[(\[（]?([A-Za-z])(?:[)\]）][.:]?|[.:](?=\s|[A-Z][a-z]|[^\0-~])|[．：、]| - )\s*(.*)", re.S
)


class Options:
    """A question's options by letter. The finders are built on first use, since many replies are only a letter."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts
        # For options whose whole text is a letter, such as "C. (b)": {"b": "C"}
        self.by_text_letter = {found[1]: key for key in texts if (found := _LETTER_AS_TEXT.fullmatch(texts[key]))}

    @cached_property
    def words(self) -> _TextFinder:
        return _TextFinder(self.texts)

    @cached_property
    def moves(self) -> MoveFinder:
        return MoveFinder(self.texts)


def parse_options(options: Mapping[str, str] | Iterable[str]) -> Options:
    """Take a mapping from letters, or texts in order. Each text may be typed with its letter: "A. Long Shot"."""
    pairs = options.items() if isinstance(options, Mapping) else zip(string.ascii_uppercase, options, strict=False)
    return _cached_options(tuple((letter.upper(), str(text)) for letter, text in pairs), isinstance(options, Mapping))


@lru_cache(maxsize=1024)
def _cached_options(pairs: tuple[tuple[str, str], ...], letters_are_fixed: bool) -> Options:
    typed = {found[1].upper(): found[2] for _, text in pairs if (found := _TYPED_LETTER.fullmatch(text))}
    letters = [letter for letter, _ in pairs]
    may_be_shuffled = not letters_are_fixed and any(typed.values())
    are_labels = (sorted(typed) if may_be_shuffled else list(typed)) == letters  # unlike "E. coli" and "B. subtilis"
    return Options(typed if are_labels else dict(pairs))


# Options by letter or position

_IN_A_WORD = rf"[^\W{_UNSPACED}]"  # Chinese, Japanese and Korean put no space around a letter
_LETTER = re.compile(
    rf"""(?a:\b)[A-Za-z](?![a-z])
        (?<!{_IN_A_WORD}.) (?<!\b[Nn]/.) (?<![a-zI][-.'&].)  # not the end of a word, of "N/A" or of "it's"
        (?:(?<=[A-F])[B-G]{{1,3}})?                          # several at once: "AC"
        (?!{_IN_A_WORD}|['&]\w|-[a-z]|\.[a-z]\.|\^|/\d)      # nor the start of a word, of "B-roll", "e.g." or "A/2"
    """,
    re.X,
)
_OPTION_WORD = r"(?:(?a:\b)(?:options?|choices?|letter)|[选選][项項]|選択肢|선택지|보기)"
_CALLED_AN_OPTION = re.compile(rf"""{_OPTION_WORD}(?<!s) ?[:#]? ?[(\["']?$""", re.I)
_ENDS_LONGER_BRACKET = re.compile(r"\([^()]+$|\b[A-Za-z]\($")  # "(see panel B)", "P(A)"
_LABELLED_NOUN = re.compile(
    r"\b(?:figure|person|character|actor|subject|camera|point|plan|grade|vitamin|frame|image|step|type) $", re.I
)
_IN_A_FORMULA = re.compile(r"(?:[°∠△⊙^]|\\(?:circ|angle)) ?$")
_NO_NOUN_FOLLOWS = re.compile(
    r"""(?! ["']?[A-Za-z0-9])| (?:is|was|seems|would|fits|best|matches|describes|looks|has|does|can|shows|means"""
    r"|refers|or|and|because|since|as|with|for|over|than|only|also|The|This|It|[B-H](?!-))\b"
)
_ORDINALS = {
    **{word: place for place, word in enumerate(["first", "second", "third", "fourth", "fifth"])},
    **{word: place for words in ("12345", "一二三四五", "첫두세네") for place, word in enumerate(words)},
    "last": -1,
}
_ORDINAL = f"({'|'.join(_ORDINALS)})"
_BY_ORDINAL = re.compile(
    rf"(?<!my )(?<!\ba )\b(?=[a-z]){_ORDINAL} (?:option|choice)\b(?! that)"  # but not "my first choice"
    rf"|第{_ORDINAL}[个個]?[选選][项項]|{_ORDINAL}(?:番目|つ目)の選択肢|{_ORDINAL} ?번째 (?:선택지|보기)"
)


def _find_letters(sentence: str, options: Options) -> Iterator[Mention]:
    """Yield lone letters, clusters such as "AC", and positions such as "the third option"."""
    offered, previous = options.texts, ""
    for found in _LETTER.finditer(sentence):
        is_text = found[0] in options.by_text_letter
        letters = options.by_text_letter[found[0]] if is_text and found[0] not in offered else found[0].upper()
        if letters > "H" and letters not in offered:
            continue
        before = sentence[max(0, found.start() - 12) : found.start()]
        is_bracketed = sentence.startswith((")", "]", "⟧"), found.end()) and not _ENDS_LONGER_BRACKET.search(before)
        is_marked = is_bracketed or bool(_CALLED_AN_OPTION.search(before))
        is_unit = before.rstrip()[-1:].isdigit() and not "" < previous < letters  # but "A. 10 B. 20" is a list
        is_name = is_unit or _IN_A_FORMULA.search(before) or (_LABELLED_NOUN.search(before) and not is_text)
        if is_marked or not (is_name or _is_a_word(found, before)):
            previous = letters
            choices = frozenset(each if each in offered else None for each in letters)
            weak = letters not in offered or (found[0].islower() and not is_marked)
            by_text = is_text and not (is_marked and found[0] in offered)  # in "(D) F", only F is an option's text
            bare = not (is_marked or by_text)
            yield Mention(*found.span(), choices, by_letter=True, by_text=by_text, weak=weak, bare=bare)
    lowered = sentence.lower()
    if len(lowered) == len(sentence) and ("option" in lowered or "choice" in lowered or not lowered.isascii()):
        for found in _BY_ORDINAL.finditer(lowered):
            place = _ORDINALS[found[found.lastindex or 0]]
            yield Mention(*found.span(), frozenset(sorted(offered)[place:][:1]) or _NOT_OFFERED, by_letter=True)


def _is_a_word(found: re.Match[str], before: str) -> bool:
    """Tell the article "a" and the pronoun "I" from letters."""
    after = found.string[found.end() : found.end() + 12]
    if found[0] in "Ii":
        return bool(re.match(r" (?!is\b|because)[A-Za-z]", after))
    if found[0] not in "Aa" or _NO_NOUN_FOLLOWS.match(after):
        return False
    in_mid_sentence = re.search("[a-z] $", before) and after[1].islower()  # where an article has no capital
    return not (found[0] == "A" and in_mid_sentence)


# Merging adjacent mentions

# "Extreme" before "Close-Up" makes it another technique than the option.
_MODIFIER = re.compile(r"\b(?:extreme(?:ly)?|medium|ultra|counter|anti)[ -]+$", re.I)
# Adjectives that are options, but also describe anything in a picture: "a red coat", but "red tones" or "red is".
_COMMON_ADJECTIVES = re.compile(
    "red|yellow|blue|green|purple|orange|black|white|wide|medium|central|horizontal|diagonal|single|framing", re.I
)
_OF_THE_PICTURE = re.compile(
    r"(?! [a-z])"
    r"|(?: \w+)? (?:colou?r|tone|hue|palette|tint|cast|grad|wash|light|shot|lens|angle|view)"
    r"|(?: \w+)? (?:composition|line|element|technique|framing|placement|arrangement)"
    r"| (?:is|would|does|dominat\w+|fits|seems|appears|stands|fills|\w+ly|best|not|throughout|overall|here)\b"
    r"| (?:and|or|but|as|in|with|because|since|which|that|rather|for|due|to|from|than)\b",
    re.I,
)

# Text that is part of a mention, such as "option (" before it and ") shot" after it.
_PREFIX = re.compile(rf"""(?:{_OPTION_WORD} ?#?)?[(\["' ]*$""", re.I)
_SUFFIX = re.compile(r"""[)\]"']*(?: ?[选選]?[项項]|번| (?:shot|lens|lighting|composition|option)s?\b)?[)\]"']*""")

# The text that may separate two mentions of one option, a letter from a text, and the members of a list.
_APPOSITION = re.compile(r"[ .:,=/-]*(?:(?:which is|i\.e\.,?|that is,?|即|也就是) ?)?(?:an? |the )?", re.I)
_LABEL_AND_TEXT = re.compile("[ .:、-]*")
_CONJUNCTION = re.compile(
    r"[ .⟧]*(?P<comma>[,;])? ?\(?"
    "(?:(?P<either>(?:and/)?or|nor|to|/|=>|或者?是?|还是|也(?=可能)|または|か|もしくは|또는|혹은|(?:이거|이)?나|o|ou|oder)"
    r"|(?P<both>and|as well as|&|\+|、|[和与與及とも와과도]))? ?"
    "(?:(?:maybe|possibly|perhaps|else|also|even),? )?(?:it (?:could|might|may) be |可能是)?(?:an? |the )?⟦?",
    re.I,
)
_BY_CASES = re.compile(r"( for | in | at )[^,.]{1,40},? and (?:an? )?")  # "A for one frame and B for the other"
_VERB = re.compile(r" (?!because|since|as\b)[a-z]")
_ENDS_IN_COPULA = re.compile(r"(?:\bis|[:是为选は은]) ?$")
_PLURAL_PREDICATE = re.compile(r" (?:are|would|do|don't|can)\b|[都均是错不与两三は은는]")
_SINGULAR_PREDICATE = re.compile(r" (?:is|was|would|has|does|\w+s)\b(?<! as)")


def find_mentions(sentence: str, options: Options) -> list[Mention]:
    """List the mentions in order. A letter and the text beside it are one mention, and the letter decides."""
    found = [_text_mention(sentence, *match) for match in options.words.find(sentence)]
    for start, end, letters in options.moves.find(sentence):
        found.append(_text_mention(sentence, start, end, frozenset(letters) or _NOT_OFFERED, weak=False))
    found += _find_letters(sentence, options)
    mentions: list[Mention] = []
    taken = 0
    for mention in sorted(found, key=lambda each: (each.start, -each.end, each.weak)):
        if mention.start >= taken:
            taken = mention.end
            _add(mentions, mention, sentence)
    return _merge_lists(mentions, sentence)


def _text_mention(sentence: str, start: int, end: int, choices: frozenset[str | None], weak: bool) -> Mention:
    """Use the neighbouring words to judge whether an option's text really refers to that option."""
    words, before = sentence[start:end], sentence[max(0, start - 12) : start]
    if _MODIFIER.search(before):
        choices = _NOT_OFFERED
    if words.lower() == "no":  # "there is no cat"
        weak = bool(re.match(r" \w", sentence[end : end + 2]))
    elif words == "framing" and not sentence.startswith((" technique", " composition"), end):  # "the framing is tight"
        weak = bool(re.search(r"(?:\b(?:the|this|its)|al|ed) $", before, re.I))
    elif words.isdigit():
        weak = bool(_LABELLED_NOUN.search(before))
    elif _COMMON_ADJECTIVES.fullmatch(words):
        weak = weak or not _OF_THE_PICTURE.match(sentence, end)
    return Mention(start, end, choices, by_text=True, weak=weak)


def _add(mentions: list[Mention], core: Mention, sentence: str) -> None:
    """Append a mention with its brackets and the word "option", or join it to one that names the same thing."""
    last = mentions[-1] if mentions else None
    floor = min(core.start, max(last.end if last else 0, core.start - 16))
    before, after = _PREFIX.search(sentence, floor, core.start), _SUFFIX.match(sentence, core.end)
    start = core.start - len(before[0].lstrip()) if before else core.start
    mention = core._replace(start=start, end=after.end() if after else core.end)
    if last and _are_one_mention(sentence, last, mention):
        by_letter, by_text = last.by_letter or mention.by_letter, last.by_text or mention.by_text
        mentions[-1] = Mention(last.start, mention.end, last.choices, by_letter, by_text, last.weak and mention.weak)
    else:
        mentions.append(mention)


def _are_one_mention(sentence: str, first: Mention, second: Mention) -> bool:
    gap = sentence[first.end : second.start]
    # In "The answer is B. Long shots do not...", the full stop is a real one.
    opens_sentence = "." in gap and bool(_VERB.match(sentence, second.end))
    if first.choices == second.choices:
        is_complete = opens_sentence and _ENDS_IN_COPULA.search(sentence[max(0, first.start - 10) : first.start])
        return bool(_APPOSITION.fullmatch(gap)) and not is_complete
    is_label = first.by_letter and not first.by_text and second.by_text and _LABEL_AND_TEXT.fullmatch(gap)
    return bool(is_label and not opens_sentence and (gap.strip() or not first.weak))


def _merge_lists(mentions: Sequence[Mention], sentence: str) -> list[Mention]:
    """Join the members of each list, as in "A, B or C", but not the clauses of "it is B, and C would be wider"."""
    merged: list[Mention] = []
    for mention in reversed(mentions):
        rest = merged[-1] if merged else None
        if rest and _continues_list(sentence, mention, rest):
            choices, by_letter = mention.choices | rest.choices, mention.by_letter or rest.by_letter
            weak, bare = mention.weak and rest.weak, mention.bare and rest.bare
            merged[-1] = Mention(mention.start, rest.end, choices, by_letter, weak=weak, bare=bare)
        else:
            merged.append(mention)
    return merged[::-1]


def _continues_list(sentence: str, first: Mention, rest: Mention) -> bool:
    conjunction = _CONJUNCTION.fullmatch(sentence, first.end, rest.start)
    if not conjunction:
        cases = _BY_CASES.fullmatch(sentence, first.end, rest.start)
        return bool(cases and sentence.startswith(cases[1], rest.end))
    before = sentence[max(0, first.start - 10) : first.start]
    if conjunction["either"]:
        return conjunction["either"] != "to" or "from " not in before
    ends_clause = not re.match(r" ?[\w√×]", sentence[rest.end : rest.end + 2])
    if "." in conjunction[0] or not (conjunction["both"] or conjunction["comma"]):
        are_like_letters = first.by_letter and rest.by_letter and first.weak == rest.weak  # "A B", but not "a B"
        return are_like_letters and not conjunction[0].strip() and (first.by_text or ends_clause)
    if conjunction["comma"]:
        follows_clause = conjunction["both"] or _ENDS_IN_COPULA.search(before)
        is_new_clause = follows_clause and _PLURAL_PREDICATE.match(sentence, rest.end)
        return ends_clause or (len(rest.choices) > 1 and not is_new_clause)
    return not _SINGULAR_PREDICATE.match(sentence, rest.end)
