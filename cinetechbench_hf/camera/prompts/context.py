"""What earlier words settle for a later verb: its sentence's subject, a denial, a heading, and its place in time."""

from typing import Literal

from .phrases import CAMERAS, ENDS, JOINERS, MODIFIERS, STATES, WAYS, Phrase, Tokens

# "shot" is a stand-in for the camera, such as "the view". "aside" is another subject in a subordinate clause, after
# which the camera resumes: "it pans as he runs, then rises".
Subject = Literal["none", "camera", "shot", "aside", "other"]
Link = Literal["and", "while", "then", "earlier"]

_DENIAL_REACH = 2  # unknown words that a denial passes over: "no abrupt lens zooms"
_LONGEST_HEADING = 4  # tokens


class Context:
    """It is shown each token of a prompt in turn, and each phrase that is taken to speak of the camera."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.sentence = 0
        self.subject: Subject = "none"
        self.had_camera = False  # it was a subject earlier in this sentence
        self.heading: Literal["", "camera", "unwanted"] = ""
        self.link: Link = "and"  # of the next phrase to the one before
        self.latest: Phrase | None = None
        self._it_is_camera = False  # the sentence before was about the camera
        self._next_link: Link = "and"  # "Before it zooms in, the camera pans" gives the link one phrase early
        self._denial: int | None = None  # unknown words since a denial that is still in force
        self._heading_end = 0

    @property
    def taken(self) -> int:
        """The place of the latest phrase's last token."""
        return self.latest.last if self.latest else -1

    @property
    def is_about_camera(self) -> bool:
        return self.subject in ("camera", "shot")

    @property
    def is_denying(self) -> bool:
        return self._denial is not None

    def pass_token(self, place: int) -> None:
        if place >= self._heading_end:
            self.heading = ""
        self._follow_subject(place)
        self._follow_denial(place)
        self._follow_order(place)
        if self.tokens[place].role == "colon":
            self._open_heading(place)

    def pass_phrase(self, phrase: Phrase, names_camera: bool) -> None:
        if phrase.verb.value != "motion" or phrase.ways:
            self.link, self._next_link = self._next_link, "and"
        if self.tokens[phrase.lead].role not in ("unknown", "preposition", "way") and self.subject != "camera":
            self.subject = "camera" if names_camera else "shot"
        self.latest = phrase

    def pass_other_verb(self, phrase: Phrase) -> None:
        """A verb with a subject of its own makes that the sentence's. "A mountain trail" has no verb."""
        lead, verb = self.tokens[phrase.lead], phrase.verb
        agrees = verb.is_inflected or lead.text.endswith("s")
        if lead.role in ("unknown", "pronoun") and agrees and verb.value not in {*STATES, "motion"}:
            self._change_subject("aside" if verb.text.endswith("ing") else "other")

    def pass_speech(self, place: int) -> int:
        """Skip what a character says, as in `he shouts, "Pull back!"`. Give the place of its last token."""
        tokens = self.tokens
        self._change_subject("aside")
        is_key = tokens[place + 1].role == "quote" and tokens[place + 2].role == "colon"
        opening = tokens.skip(place + (2 if is_key else 1), ("comma", "colon", "filler"))
        is_quoted = tokens[opening].role == "quote" and tokens[opening + 1].role not in ENDS
        return self._end_of_value(opening) if is_quoted else place

    def denies(self, phrase: Phrase) -> bool:
        """A denial covers a list, as in "no zoom, pan or tilt", but stops at a request: "no zoom, pan left"."""
        tokens = self.tokens
        value_place = tokens.skip(phrase.last + 1, ("colon", "quote"))
        after, is_key = tokens[value_place], value_place > phrase.last + 1
        if self.heading == "unwanted" or after.role == "none" or (is_key and after.text in ("0", "no")):
            return True
        lead = tokens.skip(phrase.lead, CAMERAS | MODIFIERS, -1)  # "without zooming, the camera pans left"
        has_own_denial = any(tokens[place].role == "not" for place in range(lead, phrase.place))
        has_subject = lead < phrase.lead and tokens[lead + 1].role == "article"
        is_statement = has_subject and phrase.verb.text.endswith("s")  # "with no cuts the camera pans left"
        if (is_statement or tokens[lead].role in ("comma", "and")) and not has_own_denial:
            says_more = phrase.ways or phrase.noun or phrase.speed or has_subject
            is_bare = after.role in {*ENDS, "or", "and"} and not says_more
            if not is_bare or phrase.verb.value in ("static", "handheld"):
                self._denial = None
        return self.is_denying

    def _follow_subject(self, place: int) -> None:
        token, lead = self.tokens[place], self.tokens[self.tokens.skip(place - 1, MODIFIERS, -1)]
        opens_clause = lead.role in ENDS | JOINERS
        if token.role in ("stop", "open", "close", "quote"):
            if token.role == "stop" or self.subject != "none":
                has_moved = self.latest is not None and self.latest.verb.value not in STATES
                self._it_is_camera = self.subject in ("camera", "aside") or (self.subject == "shot" and has_moved)
            self.subject = "camera" if self.heading == "camera" else "none"
            self.sentence, self.had_camera = self.sentence + 1, False
        elif token.role in CAMERAS and opens_clause:
            self.subject = "camera" if "camera" in (token.role, self.subject) else "shot"
        elif token.role == "it" and opens_clause and self.subject in ("none", "other"):
            refers_back = self._it_is_camera and (self.subject == "none" or lead.role == "comma")
            is_the_movement = token.text != "it" and self.latest is not None
            self.subject = "camera" if refers_back or is_the_movement else "other"
        elif token.role == "comma" and self.subject == "aside":
            self.subject = "camera"
        elif token.text == "of" and lead.role == "shot" and self.subject == "shot":
            self.subject = "other"  # "a shot of a train, moving forward"
        elif token.role == "who" and lead.role in ("unknown", "comma"):
            self._change_subject("other")
        elif token.role in ("unknown", "pronoun"):
            self._follow_noun(place, lead.role)

    def _follow_noun(self, place: int, lead: str) -> None:
        """An unknown word that opens a clause is its subject, unless it looks like a further verb of the camera's."""
        token, before = self.tokens[place], self.tokens[place - 1]
        is_verb_form = token.text.endswith(("ing", "ed")) or (token.text.endswith("s") and self.subject == "camera")
        is_verb = is_verb_form and token.role != "pronoun" and before.role != "article" and self.subject != "none"
        if lead == "while" and not is_verb:
            self._change_subject("aside")
        elif (lead in {*ENDS, "then"} and not is_verb) or token.text in ("he", "she", "they"):
            self._change_subject("other")
        elif token.text.endswith("ing") and before.role == "unknown":  # "a man walking"
            self._change_subject("aside")

    def _change_subject(self, subject: Subject) -> None:
        self.had_camera |= self.is_about_camera
        is_aside = self.heading == "camera" or "aside" in (subject, self.subject)
        self.subject = "aside" if is_aside and self.subject in ("camera", "aside") else "other"

    def _follow_denial(self, place: int) -> None:
        token = self.tokens[place]
        follows_verb = place - 1 == self.taken or self.tokens[place - 1].role == "verb"
        continues_list = follows_verb and token.role in ("comma", "and") and token.text not in ("but", "except")
        if token.role == "not":
            self._denial = 0
        elif self._denial is None or token.role in {*MODIFIERS, *CAMERAS, *WAYS, "of"}:
            return
        elif token.role == "unknown" and self._denial < _DENIAL_REACH:
            self._denial += 1
        else:
            self._denial = 0 if continues_list or token.role in ("or", "like") else None

    def _follow_order(self, place: int) -> None:
        tokens, token = self.tokens, self.tokens[place]
        opens_sentence = tokens[place - 1].role in ("stop", "quote", "colon")
        verb_follows = tokens[tokens.skip(place + 1, {*MODIFIERS, *CAMERAS, "it"})].role == "verb"
        if token.role in ("before", "after") and verb_follows and opens_sentence:
            self._next_link = "earlier" if token.role == "before" else "then"
        elif token.role == "after" and verb_follows:
            self.link = "earlier"
        elif token.role in ("then", "before", "after") or token.text in ("]", "】"):  # Hailuo's brackets go in turn
            self.link = "then"
        elif (token.role == "while" or token.text == "with") and verb_follows and self.link == "and":
            self.link = "and" if opens_sentence else "while"

    def _open_heading(self, colon: int) -> None:
        """Start the text under "Camera movement:" or under a JSON key. It need not be valid JSON, and often is not."""
        last = self.tokens.skip(colon - 1, ("quote",), -1)
        roles = set()
        for place in range(last, last - _LONGEST_HEADING, -1):
            if self.tokens[place].role in ENDS:
                break
            roles.add(self.tokens[place].role)
        if self.heading != "unwanted" and ("unwanted" in roles or roles == {"not"}):
            self.heading, self._heading_end = "unwanted", self._end_of_value(colon + 1)
        elif not self.heading and "camera" in roles and "preposition" not in roles:
            self.heading, self._heading_end = "camera", self._end_of_value(colon + 1)
        self.subject = "camera" if self.heading == "camera" else "shot" if roles == {"shot"} else "none"

    def _end_of_value(self, start: int) -> int:
        """Give the closing bracket or quote of the text that starts here, or else the end of its sentence."""
        opening, depth = self.tokens[start].role, 0
        for place in range(start, len(self.tokens)):
            role = self.tokens[place].role
            depth += {"open": 1, "close": -1}.get(role, 0)
            if opening == "open":
                is_end = depth == 0
            elif opening == "quote":
                is_end = role == "quote" and place > start
            else:
                is_end = (role in ("stop", "colon") and place > start) or depth < 0
            if is_end:
                return place
        return len(self.tokens)
