"""Where a sentence describes camera moves, which people reword freely: "pans left while craning up"."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_VERBS = {
    "pan": "pan(?:s|ning|ned)?",
    "tilt": "tilt(?:s|ing|ed)?",
    "zoom": "zoom(?:s|ing|ed)?",
    "dolly": "doll(?:y|ies|ying|ied)|(?:push|pull)(?:es|s|ing|ed)?(?= (?:in|out|back)|-)",
    "truck": "truck(?:s|ing|ed)?",
    "roll": "roll(?:s|ing|ed)?",
    "crane": "cran(?:es?|ing|ed)",
    "boom": "boom(?:s|ing|ed)?",
    "track": "track(?:s|ing|(?= shot))",
}
_VERB = "|".join(_VERBS.values())
_WAY = r"(?:left|right|up|down|(?:(?:counter|anti)[ -]?)?clockwise|in(?! (?:the|a|this)\b)|out|back|for(?=ward))"
_ON_THE_WAY = r"(?:[ -](?:\w+ly|(?:to|towards?)(?: the)?|(?:from (?:the )?\w+|left|right) to(?: the)?)){0,3}[ -]"
_MOVE = re.compile(
    r"(?<!\w)(?:"
    rf"(?P<verb1>{_VERB}){_ON_THE_WAY}(?P<way1>{_WAY})(?:wards?)?"  # pans slowly to the left
    rf"|(?:mov|turn|rotat)\w+{_ON_THE_WAY}(?P<way2>{_WAY})(?:wards?)?"  # turns to the left...
    rf",? \(?(?:in )?a (?P<verb2>{_VERB})\)?"  # ...(a pan)
    rf"|(?:(?!in |out |back )(?P<way3>{_WAY})(?:wards?)? (?:camera )?)?(?P<verb3>{_VERB})"  # a leftward pan, a crane
    rf")(?P<other_way> (?:and|or|and then|then) (?:to the )?{_WAY}(?= ?(?:$|\W\W|[.,])))?(?: shot)?(?!\w)",
    re.I,
)
_ANY_VERB = re.compile("pan|tilt|zoom|doll|push|pull|truck|roll|cran|boom|track")
_ASIDE = r"(?:,? (?!(?:not|no|or|but|than|is|as|so|if)\b)\w+){0,6}?"
_RESTART = r"(?:(?:an?|the|it|camera|lens|also|add(?:s|ing)?|begins|starts|to|slow|slight|\w+ly) ){0,4}"
_JOINT = re.compile(
    rf"{_ASIDE}(?:(?P<then>,? (?:and )?(?:then|followed by|before|after which|afterwards?|later)|[.;] (?:it )?then)"
    r"|(?P<with>,? (?:(?<!confused )with|while|whilst|as it|and simultaneously|and at the same time))"
    rf"|(?P<and> and| \+| &)),? {_RESTART}",
    re.I,
)


class _Move(NamedTuple):
    verb: str
    way: str  # empty if none is given


class _Chain(NamedTuple):
    """One move, or several that are made together or in turn."""

    start: int
    end: int
    moves: tuple[_Move, ...]
    joint: str  # "then", "with", or "and", which may mean either


class MoveFinder:
    def __init__(self, options: Mapping[str, str]) -> None:
        self._offered = {
            letter: chain
            for letter, text in options.items()
            for chain in _chains(text)
            if (chain.start, chain.end) == (0, len(text))
        }

    def find(self, sentence: str) -> Iterator[tuple[int, int, list[str]]]:
        """Yield each movement's start, end and matching options. One move of a combined option does not match it."""
        for chain in _chains(sentence) if self._offered else ():
            letters = [letter for letter, offered in self._offered.items() if _describes(chain, offered)]
            if letters or any(move.way for move in chain.moves):
                yield chain.start, chain.end, letters


def _describes(said: _Chain, offered: _Chain) -> bool:
    joints = {said.joint, offered.joint}
    if len(said.moves) != len(offered.moves) or joints == {"then", "with"}:
        return False
    orders = [said.moves] if "then" in joints else [said.moves, said.moves[::-1]]
    return any(
        all(ours.verb == its.verb and its.way in ("", ours.way) for ours, its in zip(order, offered.moves, strict=True))
        for order in orders
    )


def _chains(text: str) -> list[_Chain]:
    chains: list[_Chain] = []
    for found in _MOVE.finditer(text) if _ANY_VERB.search(text.lower()) else ():
        last = chains[-1] if chains else None
        is_subject = text.startswith((" is ", " would "), found.end())  # "..., while a tilt is absent"
        if last and not is_subject and (joint := _JOINT.fullmatch(text, last.end, found.start())):
            chains[-1] = _Chain(last.start, found.end(), (*last.moves, _move(found)), joint.lastgroup or "")
        else:
            chains.append(_Chain(found.start(), found.end(), (_move(found),), ""))
    return chains


def _move(found: re.Match[str]) -> _Move:
    verb = (found["verb1"] or found["verb2"] or found["verb3"]).lower()
    way = (found["way1"] or found["way2"] or found["way3"] or "").lower()
    way = "counterclockwise" if way.startswith(("counter", "anti")) else {"back": "out", "for": "in"}.get(way, way)
    name = next((name for name, forms in _VERBS.items() if re.fullmatch(forms, verb) or verb == name), "dolly")
    return _Move(name, "both ways" if found["other_way"] else way)
