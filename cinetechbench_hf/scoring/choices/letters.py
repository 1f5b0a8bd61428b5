"""Where a sentence names an option by its letter, or by its place among the options."""

import re
from collections.abc import Iterator

from .options import Options
from .wording import NOT_OFFERED, UNSPACED, Mention

_IN_A_WORD = rf"[^\W{UNSPACED}]"  # Chinese, Japanese and Korean put no space around a letter
_LETTER = re.compile(
    rf"""(?a:\b)[A-Za-z](?![a-z])
        (?<!{_IN_A_WORD}.) (?<!\b[Nn]/.) (?<![a-zI][-.'&].)  # not the end of a word, of "N/A" or of "it's"
        (?:(?<=[A-F])[B-G]{{1,3}})?                         # several at once: "AC"
        (?!{_IN_A_WORD}|['&]\w|-[a-z]|\.[a-z]\.|\^|/\d)            # nor the start of a word, of "B-roll" or of "e.g."
    """,
    re.X,
)
OPTION_WORD = r"(?:(?a:\b)(?:options?|choices?|letter)|[选選][项項]|選択肢|선택지|보기)"
_CALLED_AN_OPTION = re.compile(rf"""{OPTION_WORD}(?<!s) ?[:#]? ?[(\["']?$""", re.I)
_ENDS_LONGER_BRACKET = re.compile(r"\([^()]+$|\b[A-Za-z]\($")  # "(see panel B)", "P(A)"
LABELS_SOMETHING_ELSE = re.compile(
    r"\b(?:figure|person|character|actor|subject|camera|point|plan|grade|vitamin|frame|image|step|type) $", re.I
)
_IN_A_FORMULA = re.compile(r"(?:[°∠△⊙^]|\\(?:circ|angle)) ?$")
_NO_NOUN_FOLLOWS = re.compile(
    r"""(?! ["']?[A-Za-z0-9])| (?:is|was|seems|would|fits|best|matches|describes|looks|has|does|can|shows|means"""
    r"|refers|or|and|because|since|as|with|for|over|than|only|also|The|This|It|[B-H](?!-))\b"
)
_PLACES = {
    **{word: place for place, word in enumerate(["first", "second", "third", "fourth", "fifth"])},
    **{word: place for words in ("12345", "一二三四五", "첫두세네") for place, word in enumerate(words)},
    "last": -1,
}
_PLACE = f"({'|'.join(_PLACES)})"
_BY_PLACE = re.compile(
    rf"(?<!my )(?<!\ba )\b(?=[a-z]){_PLACE} (?:option|choice)\b(?! that)"  # but "my first choice" is a liking
    rf"|第{_PLACE}[个個]?[选選][项項]|{_PLACE}(?:番目|つ目)の選択肢|{_PLACE} ?번째 (?:선택지|보기)"
)


def find_letters(sentence: str, options: Options) -> Iterator[Mention]:
    """Yield what each lone letter names, or each of the letters in a cluster such as "AC"."""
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
        is_name = is_unit or _IN_A_FORMULA.search(before) or (LABELS_SOMETHING_ELSE.search(before) and not is_text)
        if is_marked or not (is_name or _is_a_word(found, before)):
            previous = letters
            choices = frozenset(each if each in offered else None for each in letters)
            faint = letters not in offered or (found[0].islower() and not is_marked)
            worded = is_text and not (is_marked and found[0] in offered)  # in "(D) F", only F is an option's text
            yield Mention(
                *found.span(), choices, lettered=True, worded=worded, faint=faint, bare=not (is_marked or worded)
            )
    lowered = sentence.lower()
    if len(lowered) == len(sentence) and ("option" in lowered or "choice" in lowered or not lowered.isascii()):
        for found in _BY_PLACE.finditer(lowered):
            place = _PLACES[found[found.lastindex or 0]]
            yield Mention(*found.span(), frozenset(sorted(offered)[place:][:1]) or NOT_OFFERED, lettered=True)


def _is_a_word(found: re.Match[str], before: str) -> bool:
    """Tell the article "a" and the pronoun "I" from letters."""
    after = found.string[found.end() : found.end() + 12]
    if found[0] in "Ii":
        return bool(re.match(r" (?!is\b|because)[A-Za-z]", after))
    if found[0] not in "Aa" or _NO_NOUN_FOLLOWS.match(after):
        return False
    in_mid_sentence = re.search("[a-z] $", before) and after[1].islower()  # where an article has no capital
    return not (found[0] == "A" and in_mid_sentence)
