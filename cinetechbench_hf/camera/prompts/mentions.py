"""Find the phrases that speak of the camera: "the camera tilts up", as against "she tilts her head up"."""

from dataclasses import dataclass
from typing import Literal

from .context import Context, Link
from .phrases import CAMERAS, ENDS, JOINERS, MODIFIERS, STATES, WAYS, Phrase, Tokens, phrase_at
from .words import tokens_of

Owner = Literal["camera", "other", "doubtful"]

_FOLLOWING = ("follow", "track")


@dataclass(frozen=True)
class Mention:
    phrase: Phrase
    words: str
    link: Link  # to the mention before
    sentence: int
    denied: bool = False
    doubtful: bool = False  # it may or may not be asked of the camera, or its verb is unknown
    names_camera: bool = False  # and no mere stand-in, such as "the view"
    elaborates: bool = False  # no "and", "while" or "then" sets it apart from what came before


def mentions_in(text: str) -> list[Mention]:
    tokens = Tokens(tokens_of(text))
    context, mentions, place = Context(tokens), [], 0
    while place < len(tokens):
        if tokens[place].role == "says":
            place = context.pass_speech(place)
        elif tokens[place].role != "verb":
            if phrase := _without_known_verb(place, context):
                mentions.append(Mention(phrase, _words(text, tokens, phrase), "and", context.sentence, doubtful=True))
            context.pass_token(place)
        elif mention := _mention(text, phrase_at(tokens, place, context.taken), context):
            mentions.append(mention)
            context.pass_phrase(mention.phrase, mention.names_camera)
            place = mention.phrase.last
        place += 1
    return mentions


def _words(text: str, tokens: Tokens, phrase: Phrase) -> str:
    return text[tokens[phrase.first].start : tokens[phrase.last].end]


def _mention(text: str, phrase: Phrase, context: Context) -> Mention | None:
    tokens, owner = context.tokens, _owner(phrase, context)
    if owner == "other":
        context.pass_other_verb(phrase)
        return None
    lead = tokens[phrase.lead]
    is_alternative = lead.role == "or" and phrase.lead - 1 == context.taken and bool(phrase.ways)
    return Mention(
        phrase,
        _words(text, tokens, phrase),
        context.link,
        context.sentence,
        denied=context.denies(phrase),
        doubtful=owner == "doubtful" or is_alternative,
        names_camera="camera" in (context.subject, lead.role, phrase.noun) or phrase.moves_camera,
        elaborates=context.link == "and" and lead.role != "and",
    )


def _owner(phrase: Phrase, context: Context) -> Owner:
    verb, lead = phrase.verb, context.tokens[phrase.lead]
    if _is_no_verb(phrase, context):
        return "other"
    if phrase.moves_camera:  # "raise the camera", but not "he raises the camera"
        is_command = not verb.is_inflected or context.subject != "other" or context.is_denying
        return "camera" if verb.rank == "sure" or (is_command and _opens_clause(phrase, context)) else "other"
    if _names_its_camera(phrase, context):
        return "camera"
    if _is_adjective(phrase, context):
        return "other"
    if _shares_camera(phrase, context) or _stands_alone(phrase, context.tokens):
        return "camera"
    if lead.role == "verb" and phrase.lead != context.taken and context.tokens[phrase.lead + 1].role == "article":
        return "other"  # "he pushes a dolly down the hall"
    if verb.rank == "sure":
        return _owner_of_sure_word(phrase, context)
    return _owner_of_trade_word(phrase, context) if verb.is_jargon else "other"


def _opens_clause(phrase: Phrase, context: Context) -> bool:
    return context.tokens[phrase.lead].role in ENDS | JOINERS or phrase.lead == context.taken


def _has_article(phrase: Phrase, tokens: Tokens) -> bool:
    """Whether the verb is a noun, as in "a slow push in" and "an eerie push in"."""
    before = (tokens[place].text for place in range(phrase.lead - 1, phrase.place))
    return not phrase.verb.is_inflected and any(word in ("a", "an") for word in before)


def _is_camera(place: int, context: Context) -> bool:
    """The camera is no subject in "walks toward the camera", nor the shot in "the middle of the shot"."""
    tokens = context.tokens
    if tokens[place].role not in CAMERAS:
        return False
    before = tokens[tokens.skip(place, MODIFIERS | CAMERAS, -1)]
    is_object = before.role in ("preposition", "path", "to") or (before.role in WAYS and not before.is_chinese)
    return place == context.taken or not (is_object or (before.role == "of" and tokens[place].role == "shot"))


def _is_no_verb(phrase: Phrase, context: Context) -> bool:
    """Catch "the camera is still turning", "the ascent of the lift" and "the camera looks up at him"."""
    tokens, verb = context.tokens, phrase.verb
    after = tokens[phrase.last + 1]
    if verb.rank == "pose":
        beside = tokens[phrase.lead].role, tokens[tokens.skip(phrase.last + 1, ("comma", "and"))].role
        return not (phrase.speed or "then" in beside or "before" in beside)
    if verb.is_jargon or phrase.noun or phrase.ways:
        return False
    return after.role == "of" or (verb.text == "still" and after.role in ("verb", "unknown"))


def _names_its_camera(phrase: Phrase, context: Context) -> bool:
    """Accept "the camera rises", "a rising shot" and "the scene zooms out"."""
    verb, lead = phrase.verb, context.tokens[phrase.lead]
    if phrase.noun and (verb.is_jargon or verb.value in STATES or lead.role not in ("unknown", "pronoun")):
        return True
    if lead.role == "scene":
        return verb.is_jargon and verb.value not in STATES
    return _is_camera(phrase.lead, context) or (verb.rank == "sure" and (verb.is_chinese or verb.value == "follow"))


def _is_adjective(phrase: Phrase, context: Context) -> bool:
    """Catch "rolling hills". Where the camera is the subject, "follows Anna" and "handheld look" are moves."""
    verb = phrase.verb
    if phrase.ways or verb.is_chinese or context.tokens[phrase.place + 1].role != "unknown":
        return False
    is_move = verb.text.endswith("s") or context.heading or verb.value in ("handheld", "dolly_zoom", "follow")
    return not (is_move and context.subject == "camera")


def _shares_camera(phrase: Phrase, context: Context) -> bool:
    """Whether a verb with no subject of its own takes the camera from earlier in its sentence."""
    tokens, verb, lead = context.tokens, phrase.verb, context.tokens[phrase.lead]
    if lead.role == "to":  # "trucks left to follow her", but not "waits for the sun to rise"
        follows_move = tokens.skip(phrase.lead - 1, MODIFIERS, -1) <= context.taken
        return context.is_about_camera and (follows_move or verb.value in _FOLLOWING)
    if tokens[phrase.place - 1].text == "the":  # "sits by the tracks"
        return False
    says_it = any(tokens[place].text == "it" for place in range(phrase.lead + 1, phrase.place))
    if says_it and lead.role == "while" and not verb.is_jargon:  # "follows the ball as it rises"
        follows_a_thing = context.latest is not None and context.latest.verb.value in _FOLLOWING
        if (follows_a_thing and lead.text != "while") or tokens[phrase.lead - 1].role == "unknown":
            return False
    return context.is_about_camera and _opens_clause(phrase, context)


def _stands_alone(phrase: Phrase, tokens: Tokens) -> bool:
    """Accept a phrase that is all there is between two marks: "[Shake]", "a lake, move left", "a lake, static"."""
    verb, before, after = phrase.verb, tokens[phrase.lead], tokens.after(phrase)
    if before.role not in ENDS or not (after.role in ENDS or (phrase.ways and after.role in JOINERS)):
        return False
    is_bracketed = before.text in ("[", "【") and after.role != "stop"
    is_whole_prompt = phrase.lead < 0 and tokens.skip(phrase.last + 1, ENDS) >= len(tokens)
    if (is_bracketed or is_whole_prompt) and not phrase.way_is_far:
        return not (verb.rank == "thing" and _has_article(phrase, tokens))
    if phrase.ways:
        return not (verb.is_inflected or phrase.way_is_far or verb.value == "motion")
    return verb.rank == "sure" or (verb.rank == "trade" and (not verb.is_inflected or verb.value == "track"))


def _owner_of_sure_word(phrase: Phrase, context: Context) -> Owner:
    """Judge a pan, zoom or dolly that has no camera beside it."""
    tokens, verb = context.tokens, phrase.verb
    after, opens_clause = tokens.after(phrase), _opens_clause(phrase, context)
    if tokens[phrase.lead].role in ("unknown", "pronoun") and verb.is_inflected:
        if not phrase.has_direction or phrase.way_is_far:
            return "other"  # "a car zooms past"
        return "camera" if verb.text.endswith("ing") and after.role in ENDS else "doubtful"  # "a car zooms in"
    if verb.value != "pan" or phrase.has_direction or phrase.speed:
        return "camera"
    is_cookware = verb.text == "pan" and not (phrase.ways or phrase.path or after.text in ("to", "from"))
    return "camera" if opens_clause and not is_cookware else "other"


def _owner_of_trade_word(phrase: Phrase, context: Context) -> Owner:
    """Judge a word such as "tilt" or "truck" that has no camera beside it. It must be a command or a noun."""
    tokens, verb = context.tokens, phrase.verb
    lead, after, is_trade = tokens[phrase.lead], tokens.after(phrase), verb.rank == "trade"
    if verb.value in STATES:
        is_whole = " " in verb.text and verb.value == "shake"  # "a shaky video"
        return "camera" if is_whole or (verb.value == "handheld" and after.role == "verb") else "other"
    has_direction = phrase.has_direction and (is_trade or not phrase.way_is_far)
    if not (has_direction or (is_trade and (phrase.speed or phrase.path or verb.value in ("arc", "track")))):
        return "other"
    is_noun = _has_article(phrase, tokens)
    if not _opens_clause(phrase, context):
        ends_a_list = after.role in ENDS and lead.role == "unknown" and not lead.text.endswith("s")  # "a lake tilt up"
        is_command = not verb.is_inflected and (verb.is_hyphenated or (is_trade and (is_noun or ends_a_list)))
        return "camera" if has_direction and (is_command or context.heading) else "other"
    if not verb.is_inflected:
        return "other" if lead.role == "and" and context.subject == "other" and not is_noun else "camera"
    if (is_trade and context.subject == "none") or (context.had_camera and lead.role in ("comma", "then")):
        return "camera"
    return "doubtful" if verb.value == "tilt" and lead.role == "comma" and after.role in ENDS else "other"


def _without_known_verb(place: int, context: Context) -> Phrase | None:
    """Find "the camera careens left" and "camera up", which ask for a move that cannot be read."""
    tokens, token = context.tokens, context.tokens[place]
    if token.role not in ("unknown", "camera") or " " in token.text or context.is_denying:
        return None
    last = tokens.skip(place + 1, ("filler", "speed"))
    way = tokens[last]
    if way.role not in WAYS or (way.role == "way" and (way.is_chinese or way.value in ("in", "out", "around"))):
        return None
    lead = place if token.role == "camera" else tokens.skip(place - 1, ("filler", "speed", "it"), -1)
    if tokens[lead].role == "camera":
        is_asked = _is_camera(lead, context) and (lead != place or tokens[last + 1].role in ENDS)
    else:
        is_asked = tokens[lead].role in ("then", "and") and context.is_about_camera
    return Phrase(token._replace(value="motion"), place, lead, place, last) if is_asked else None
