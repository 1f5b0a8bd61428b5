"""The grammar of one phrase: a verb with its directions and speed, and the words on each side of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from .words import Token, moves_of

MODIFIERS = frozenset({"filler", "speed", "article"})
WAYS = frozenset({"way", "far_way"})
ENDS = frozenset({"comma", "stop", "colon", "quote", "open", "close"})
JOINERS = frozenset({"and", "or", "like", "with", "while", "then", "before", "after"})
CAMERAS = frozenset({"camera", "shot"})
NOUNS = frozenset({"unknown", "article", "pronoun"})
STATES = frozenset({"static", "shake", "handheld"})  # verbs that are mostly adjectives, and take no direction

_EDGE = Token("stop")
_TAKES_IN = {"zoom", "dolly", "push", "dolly_zoom"}  # "zoom in the cat" has a direction; "moves in the dark" has none
_CAN_CIRCLE = {"turn", "travel", "motion", "pan", "dolly", "truck", "track", "crane"}
_STRESSED_BY_RIGHT = {"over", "above", "under", "past", "through", "into", "up", "at"}
_UNDIRECTED = {"sideways": "truck", "vertical": "crane"}


class Tokens:
    """A prompt's tokens, with a full stop beyond each end."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens

    def __len__(self) -> int:
        return len(self._tokens)

    def __getitem__(self, place: int) -> Token:
        return self._tokens[place] if 0 <= place < len(self._tokens) else _EDGE

    def skip(self, place: int, roles: Collection[str], step: int = 1) -> int:
        """Give the first place, from this one on, whose token has none of the roles."""
        while 0 <= place < len(self._tokens) and self._tokens[place].role in roles:
            place += step
        return place

    def after(self, phrase: "Phrase") -> Token:
        """Give the first token after a phrase that is no adverb or other filler."""
        return self[self.skip(phrase.last + 1, ("filler", "speed"))]


@dataclass
class Phrase:
    verb: Token
    place: int  # the verb's
    lead: int  # the place of the token before the verb and its modifiers
    first: int  # the places of its first and last telling word
    last: int
    ways: list[tuple[str, bool]] = field(default_factory=list)  # each with whether "then" comes before it
    way_is_far: bool = False  # other words stand between the verb and its direction
    path: str | None = None
    speed: str | None = None
    manner: list[Token] = field(default_factory=list)  # the verb, and the fillers and speeds next to its words
    noun: str = ""  # "camera" or "shot", if it describes one: "a tracking shot"
    moves_camera: bool = False  # the camera is its object: "raise the camera"

    @property
    def has_direction(self) -> bool:
        return bool(self.ways) and self.moves() is not None

    def moves(self) -> list[tuple[str, bool]] | None:
        """Give each move with whether it starts a new stage, or None if the verb cannot go this way."""
        verb, ways = self.verb.value, [each for each in self.ways if each[0] not in ("around", "either")]
        if verb in _CAN_CIRCLE and any(way == "around" for way, _ in self.ways):
            verb = "arc"
        table = moves_of(verb)
        if not ways and verb == "travel" and self.path in _UNDIRECTED:
            return [(_UNDIRECTED[self.path], False)]
        if not ways:
            follows_path = self.path in table and (self.path != "in" or verb in ("travel", "zoom", "dolly"))
            ways = [(self.path if self.path and follows_path else "none", False)]
        if verb in ("rise", "sink", "push", "pull") and self.verb.rank == "everyday":  # "rises up and to the left"
            own, table = table["none"], {**moves_of("travel"), "none": table["none"]}
            if all(table.get(way) != own for way, _ in ways) and not self.verb.is_chinese:
                ways = [("none", False), *ways]
        if any(way not in table for way, _ in ways):
            return None
        return [(move, later and not n) for way, later in ways for n, move in enumerate(table[way].split())]


def phrase_at(tokens: Tokens, place: int, taken: int) -> Phrase:
    """Read the phrase around a verb. Tokens up to the place `taken` belong to the phrase before."""
    phrase = Phrase(tokens[place], place, place - 1, place, place)
    takes_ways = phrase.verb.value not in STATES and phrase.verb.value != "follow"
    while phrase.lead > taken and _modifies(tokens, phrase.lead, takes_ways):
        token = tokens[phrase.lead]
        if token.role in WAYS and takes_ways:
            phrase.ways.insert(0, (token.value, False))
        elif token.role == "speed":
            phrase.speed = token.value
        elif token.role == "path":
            phrase.path = token.value
        elif token.role == "camera":
            phrase.noun = "camera"
        if token.role in WAYS or token.role in ("speed", "path"):
            phrase.first = phrase.lead
        phrase.lead -= 1
    _read_noun(tokens, phrase)
    if takes_ways:
        _read_ways(tokens, phrase)
    _read_manner(tokens, phrase)
    return phrase


def _modifies(tokens: Tokens, place: int, takes_ways: bool) -> bool:
    """Whether a word before a verb belongs to it. "Left" does in "a left pan" and 左移, but "in" does not."""
    token, following = tokens[place], tokens[place + 1]
    if token.role == "camera":  # "a forward camera movement"
        return following.value == "motion" and tokens[place - 1].role == "far_way"
    if token.role == "way" and token.is_chinese:
        return takes_ways and following.role == "verb"
    if token.role == "way":
        return takes_ways and token.value in ("left", "right") and following.role != "article"
    return token.role in MODIFIERS | {"far_way", "not", "it"} or token.value in _UNDIRECTED or token.text == "still"


def _read_noun(tokens: Tokens, phrase: Phrase) -> None:
    """Take in the noun of "a static, wide shot", "a jib move", "the ascent of the camera" and "move the camera"."""
    is_state, place = phrase.verb.value in STATES, phrase.place + 1
    if tokens[place].role == "article" and tokens[place + 1].role == "camera":
        phrase.moves_camera, phrase.last = True, place + 1
        return
    if tokens[place].role == "of" and tokens[camera := tokens.skip(place + 1, ("article",))].role == "camera":
        phrase.noun, phrase.last = "camera", camera
        return
    if tokens[place].text == "move" and phrase.verb.is_jargon:
        phrase.noun, phrase.last = "shot", place
        return
    if is_state and tokens[place].role in ("comma", "and") and tokens[place + 1].role == "filler":
        place += 1
    place = tokens.skip(place, ("filler", "speed"))
    if tokens[place].role in CAMERAS:
        phrase.noun = tokens[place].role
        phrase.last = tokens.skip(place, CAMERAS) - 1
    elif is_state and tokens[place].role == "verb":  # "a shaky tracking shot" shares the next phrase's noun
        after = tokens[tokens.skip(place + 1, ("filler", "speed"))]
        phrase.noun = after.role if after.role in CAMERAS else ""
    if tokens[phrase.last + 1].value == "motion" and phrase.verb.value != "motion":
        phrase.last += 1


def _read_ways(tokens: Tokens, phrase: Phrase) -> None:
    """Read "slowly to the left", then any further directions: "and up", ", then right"."""
    place = tokens.skip(phrase.last + 1, ("filler", "speed", "colon", "quote"))
    while tokens[place].value in _UNDIRECTED:
        phrase.path, phrase.last = tokens[place].value, place
        place = tokens.skip(place + 1, ("filler", "speed"))
    later = False
    while tokens[place].role in WAYS:
        following = tokens.skip(place + 1, ("filler", "speed"))
        if tokens[place].text == "back" and tokens[following].role in WAYS and _is_way(tokens, following, phrase):
            place = following  # "pans back to the left"
        if not _is_way(tokens, place, phrase):
            break
        phrase.ways.append(("unclear" if _is_unclear(tokens, place, phrase) else tokens[place].value, later))
        phrase.last = place
        place = tokens.skip(place + 1, ("filler", "speed", "comma", "and", "then"))
        later = any(tokens[each].role == "then" for each in range(phrase.last, place))
    if tokens[phrase.last + 1].role in CAMERAS and not phrase.noun and tokens[phrase.last + 2].role != "verb":
        phrase.noun, phrase.last = tokens[phrase.last + 1].role, phrase.last + 1  # "a pull-back shot"
    if all(way == "around" for way, _ in phrase.ways):
        _read_far_way(tokens, phrase)


def _is_way(tokens: Tokens, place: int, phrase: Phrase) -> bool:
    """Tell a direction from a preposition, and from the start of the next phrase: "and upward tilt"."""
    way, after = tokens[place], tokens[place + 1]
    is_first = not phrase.ways
    may_pass_on = phrase.verb.value == "motion" or (not is_first and place > phrase.last + 1)
    if may_pass_on and after.role == "verb" and after.value != "motion":
        return False
    if way.text == "in":
        next_word = tokens[tokens.skip(place + 1, ("filler", "speed"))]
        is_preposition = next_word.role in NOUNS or next_word.role in WAYS or next_word.value == "motion"
        return (is_first and phrase.verb.value in _TAKES_IN) or not is_preposition
    if way.is_chinese:  # in Chinese, a direction mostly comes before its verb
        is_next_verbs = tokens[tokens.skip(place + 1, ("filler", "speed"))].role == "verb"
        return not is_next_verbs and (way.role == "far_way" or after.role != "unknown")
    return is_first or way.role == "far_way" or way.value == "around" or after.role != "unknown"


def _is_unclear(tokens: Tokens, place: int, phrase: Phrase) -> bool:
    """After a verb of travel, "right over the bridge" and "up to the door" may or may not give a direction."""
    way, after = tokens[place].text, tokens[place + 1].text
    is_an_approach = way == "up" and after == "to" and tokens[place + 2].text in ("a", "an", "the", "him", "them")
    return phrase.verb.value == "travel" and (is_an_approach or (way == "right" and after in _STRESSED_BY_RIGHT))


def _read_far_way(tokens: Tokens, phrase: Phrase) -> None:
    """Look past an object, as in "orbits the statue clockwise", but not into "a man walking to the left"."""
    if phrase.verb.value == "track" and tokens[phrase.last + 1].role in NOUNS:
        return
    if phrase.verb.is_chinese and phrase.verb.value != "arc":
        return
    place = tokens.skip(phrase.last + 1, ("filler", "speed"))
    if tokens[place].role == "path":
        phrase.path = phrase.path or tokens[place].value
    while True:
        token = tokens[place]
        if token.role == "far_way" and tokens[place + 1].role != "of" and _can_go(phrase, token.value):
            phrase.ways.append((token.value, False))
            phrase.last, phrase.way_is_far = place, True
            return
        parts_adjectives = tokens[place - 1].role == "filler" and tokens[place + 1].role in ("filler", "far_way")
        if token.role in ("comma", "and") and parts_adjectives:  # "in a smooth, clockwise direction"
            place += 1
            continue
        if token.role in ("comma", "quote", "colon"):  # "pans across the bay, from left to right"; "direction": "left"
            place = tokens.skip(place, ("comma", "quote", "colon", "filler"))
            if tokens[place].role in WAYS and tokens[place + 1].role in ENDS and _can_go(phrase, tokens[place].value):
                phrase.ways.append((tokens[place].value, False))
                phrase.last = place
            return
        opens_clause = token.role in ("to", "who")
        is_participle = token.text.endswith("ing") and tokens[place - 1].role in ("unknown", "pronoun")
        if token.role in ENDS | JOINERS | {"verb"} or opens_clause or is_participle:
            return
        place += 1


def _can_go(phrase: Phrase, way: str) -> bool:
    return way in moves_of("arc" if phrase.ways else phrase.verb.value)


def _read_manner(tokens: Tokens, phrase: Phrase) -> None:
    """Take a speed and the like from within the phrase or just after it, unless the next verb has them."""
    end = tokens.skip(phrase.last + 1 + (tokens[phrase.last + 1].text == "by"), ("filler", "speed"))
    is_passed_on = tokens[end].role in {"verb", *WAYS}
    reach = tokens.skip(phrase.place + 1, ("filler", "speed")) if phrase.way_is_far else phrase.last + 1
    places = [*range(phrase.lead + 1, reach), *range(phrase.last + 1, phrase.last if is_passed_on else end)]
    phrase.manner = [tokens[place] for place in places]
    if is_passed_on or tokens[end].role == "unknown":
        end = phrase.last + 1
    for place in range(phrase.place, end):
        if tokens[place].role == "speed":
            phrase.speed, phrase.last = phrase.speed or tokens[place].value, max(phrase.last, place)
