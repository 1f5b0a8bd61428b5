"""Preparing a reply for reading: finding the part that holds the answer, splitting it, and removing markup."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ..thoughts import ANSWER_END, ANSWER_START, THOUGHT_END, THOUGHT_START, without_thoughts

_MAX_REPLY_CHARS = 40_000  # of a longer reply, only the start and the end are read
_JSON_KEY = r"(?:final|correct|selected|best)?[_ ]?(?:answer|choice|option|letter|prediction)(?:_letter)?|答案"
_JSON_FIELD = re.compile(
    rf"""["'](?:{_JSON_KEY})["']\s{{0,9}}:\s{{0,40}}(\[[^\]]{{0,200}}\]|"[^"]{{0,400}}"|'[^']{{0,400}}')""", re.I
)
_ENDS_KEY = re.compile(r""":(?<=["'\s]:)""")  # a fast test before the search for _JSON_FIELD
# A model that misses its stop token goes on to make up the next question, and answers that too.
_USER_LABELS = ("Q", "Human", "User", "USER", "user", "问题")
_NEXT_TURN = re.compile(rf"(?:[\n\r\u2028]|\|>)(?:Question|QUESTION|{'|'.join(_USER_LABELS)})(?: \d+)?[:：\n\r]")
_ENDS_IN_ANSWER = re.compile(
    r"(?:\A|(?:[Aa]nswer|答案)(?:[:：是]| is:?) ?)[*(]*[A-J]\b(?:[.):*][^\n<]{0,60})?(?:\s|<\|\w{1,30}(?:\|>)?)*+\Z"
)
_DECLARATION = re.compile(r"\banswer\W*(?:is\b|[:>])|\\boxed|答案|答え|正解|정답", re.I)
# In "Q: ... A: ...", the A stands for "answer" and is not an option.
_ANSWER_LABEL = re.compile(r"Q:[^\n]*\n\s*A:|A:(?= *\(?[B-Z]\b)")


def answer_passages(reply: str) -> Iterator[str]:
    """Yield the passages to try, narrowest first: a JSON field, the last answer tag, and all but the thoughts."""
    visible = without_thoughts(reply).strip() or _answer_at_end_of_thought(reply)
    if len(visible) > _MAX_REPLY_CHARS:
        head, tail = visible[: _MAX_REPLY_CHARS // 2], visible[-_MAX_REPLY_CHARS // 2 :]
        visible = head.rpartition(" ")[0] + "\n" + tail.partition(" ")[2]
    turn = _NEXT_TURN.search(visible) if any(label in visible for label in _USER_LABELS) else None
    if (
        turn
        and not visible.startswith("Q")
        and _ENDS_IN_ANSWER.search(visible, max(0, turn.start() - 200), turn.start())
    ):
        visible = visible[: turn.start()].partition("<|")[0]
    elif question := _ANSWER_LABEL.match(visible):
        visible = visible[question.end() :]
    tags = ANSWER_START.split(visible)[1:] if "<" in visible or "[" in visible else []
    tagged = next(filter(None, (ANSWER_END.split(tag)[0].strip() for tag in reversed(tags))), "")
    if _ENDS_KEY.search(tagged or visible) and (fields := _JSON_FIELD.findall(tagged or visible)):
        yield fields[-1][1:-1]
    if tagged:
        yield tagged
    yield visible


def ends_in_thought(reply: str) -> bool:
    return bool(THOUGHT_START.search(THOUGHT_END.split(reply)[-1]))


def _answer_at_end_of_thought(reply: str) -> str:
    """Give the answer at the end of a closed thought that nothing follows: the model closed the tag too late."""
    *thoughts, rest = THOUGHT_END.split(reply)
    if not thoughts or rest.strip():
        return ""
    lines = [line for line in THOUGHT_START.split(thoughts[-1][-1000:])[-1].split("\n") if line.strip()]
    ending = "\n".join(lines[-2:] if lines[1:] and plain(lines[-2]).endswith(":") else lines[-1:])
    return ending if _DECLARATION.search(ending) or ANSWER_START.search(ending) else ""


# Sentences and markup

_MAX_SENTENCE_CHARS = 1_000  # longer sentences are split, which bounds the time that any pattern takes
_LINE_ENDS = "\n\r\u2028\u2029"
_END = re.compile(
    rf"""[{_LINE_ENDS}。！？.!?]
    (?: (?<=[{_LINE_ENDS}])
      | (?<=[。！？]) [”」』）]* (?:\*\*(?!\S))?
      | (?<![^\w'][A-Za-z0-9]\.) (?<!^[A-Za-z0-9]\.) (?<![A-Z]\)\.) (?<![A-Z]\*\*\.)  # not a label: "B. Long Shot"
        (?<!\bvs\.) [)"'”*_]* (?=\s)
        (?!\ (?:Then|It\ then)\b)  # "It pans left. Then it zooms in." is one movement
    ) (?:\ ?[{_LINE_ENDS}]+|\ )?""",
    re.X,
)
_WORD = re.compile(r"[^\W_]|[Ⓐ-ⓩ]")
_BOXED = re.compile(r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{[^{}]{0,200}\}){0,300})\}")
_BOLD = re.compile(r"\*\*([^*]{1,80})\*\*")
_MARKUP = re.compile(
    r"\\(?:text|math)\w{0,4}|\\[()\[\]]|\\(?=[ ,%])|<\|\w{1,30}\|>|</?[A-Za-z_]{2,20}>|</\w>|<[biup]>(?=.*</[biup]>)"
    r"|[*`$#{}§]|_(?:(?<!\w_)_*|_*\b)"
)
_LOOKS_MARKED_UP = re.compile(r"[\\<*`$#{}§_]")
_EMOJI = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\u200b-\u200f\ufeff\U0001f300-\U0001faff]")
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("’‘", "'")
    | dict.fromkeys("“”「」『』«»", '"')
    | dict.fromkeys("【〔〖《〈", "[")
    | dict.fromkeys("】〕〗》〉", "]")
    | dict.fromkeys("–—―", " - ")
    | dict.fromkeys("→⇒➡", " => ")
    | dict.fromkeys("✅✔✓☑", " √ ")
    | dict.fromkeys("❌✗✘✖", " × ")
    | {"。": ".", "‑": "-", "−": "-"}
)


class Sentence(NamedTuple):
    start: int
    end: int
    text: str  # verbatim
    opens_line: bool


def split_sentences(passage: str) -> list[Sentence]:
    sentences = []
    start, opens_line = 0, True
    for end in _ends(passage):
        text = passage[start:end]
        if text[0].isalpha() or _WORD.search(text):
            sentences.append(Sentence(start, end, text, opens_line))
            opens_line = False
        opens_line = opens_line or text[-1] in _LINE_ENDS
        start = end
    return sentences


def _ends(passage: str) -> Iterator[int]:
    start = 0
    for stop in [*map(re.Match.end, _END.finditer(passage)), len(passage)]:
        while stop - start > _MAX_SENTENCE_CHARS:
            space = passage.rfind(" ", start + 1, start + _MAX_SENTENCE_CHARS)
            yield (start := space if space > 0 else start + _MAX_SENTENCE_CHARS)
        if stop > start:
            yield (start := stop)


def plain(text: str) -> str:
    """Drop Markdown, TeX, tags and emoji, and give full-width letters, brackets and stops their ASCII forms."""
    if not text.isascii():
        text = _EMOJI.sub("", unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS))
    if _LOOKS_MARKED_UP.search(text):
        text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)
        text = _BOXED.sub(r" ⟦\1⟧", text)  # kept, since a box declares an answer
        text = re.sub(r"(?<=\w) +# ", " - ", text)  # a comment, as in code
        text = _MARKUP.sub("", re.sub(r"<([A-Z])>", r" (\1) ", text))
    return " ".join(text.split())


def bold_phrases(text: str) -> list[str]:
    return [plain(phrase) for phrase in _BOLD.findall(text)] if "**" in text else []


_LETTERS_AND_SPACES = bytes(ord(char.lower() if char.isalpha() else " ") for char in map(chr, range(128))) + b" " * 128


class Keywords:
    """A fast search for any of many words or prefixes, given in lower case and separated by |."""

    def __init__(self, *lists: str) -> None:
        words = "|".join(lists).split("|")
        # A pattern that starts with one fixed character is tried only there, and so is several times as quick.
        self._ascii = re.compile(f" (?:{'|'.join(word for word in words if word.isascii())})".encode())
        self._others = re.compile("|".join(word for word in words if not word.isascii()), re.I)

    def positions(self, text: str) -> list[int]:
        spaced = b" " + text.encode("ascii", "replace").translate(_LETTERS_AND_SPACES)
        positions = [found.start() for found in self._ascii.finditer(spaced)]
        return positions if text.isascii() else positions + [found.start() for found in self._others.finditer(text)]
