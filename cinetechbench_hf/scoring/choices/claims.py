"""What one sentence says of each option that it names."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from .cues import following, preceding, sentences
from .mentions import Mention, find_mentions, outline
from .options import Options
from .statements import bold_phrases, plain

_REACH = 200  # characters before a mention in which its cues are sought
_FULL_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)\. ")


class Role(IntEnum):
    """How far a sentence commits to an option, least first."""

    DENIED = 0  # "It is not B", "B is too wide"
    ASIDE = 1  # "If it were B", "compared to B", "B?"
    DESCRIBED = 2  # "A long shot shows the whole body", or an entry in a list of the options
    CONTRASTED = 3  # "..., whereas B has more contrast"
    ENTERTAINED = 4  # "It could be B"
    ASSERTED = 5  # "We see a long shot"
    PREFERRED = 6  # "B fits best"
    DECLARED = 7  # "The answer is B"


@dataclass(frozen=True)
class Claim:
    statement: int
    choices: frozenset[str | None]
    role: Role
    # How the option is stressed
    lettered: bool
    bold: bool
    predicated: bool  # said of the picture itself, and not of something in it: "This is a long shot"
    # Where it stands in the argument
    concludes: bool  # after "therefore" or the like
    settles: bool  # all that follows it: "So it is B."
    adds: bool  # to the option before it: "C is also correct"
    hedges: bool  # "B or C"
    supposes: bool  # perhaps of another case: "In a tighter frame, the answer would be B"
    # Where it stands on the page
    leads: bool  # first in its sentence, and not its subject: "B, since the feet are seen"
    alone: bool  # all of its sentence
    introduced: bool  # completes the line before it: "The answer is:"
    layout: str | None  # set if it could head an entry of a list. The entries of one list have the same.

    @property
    def stress(self) -> int:
        return self.lettered + self.bold + self.predicated

    @property
    def firmness(self) -> tuple[Role, int]:
        return self.role, self.stress

    @property
    def is_verdict(self) -> bool:
        """Whether it says what the answer is, where a mere mention might be of anything."""
        return self.settles or self.role >= Role.PREFERRED or (self.role is Role.ASSERTED and self.predicated)


class _Context(NamedTuple):
    """The outline around one mention."""

    before: str
    lead: str  # `before`, without a last "clearly the" or the like
    after: str


def read_claims(number: int, text: str, options: Options, introduction: str) -> list[Claim]:
    """Read one statement. `introduction` is the line before it, if this one completes it."""
    sentence, openers = preceding.OPENER.subn("", plain(text))
    bullet = found[0] if (found := preceding.BULLET.match(sentence)) else ""
    sentence = sentence.removeprefix(bullet)
    mentions = find_mentions(sentence, options)
    pieces = outline(sentence, mentions).split("§")
    pieces[-1] += bullet.strip("-•+|>.) 0123456789")  # a tick or a cross means the same before and after
    bold = bold_phrases(text)
    follows_heading = not bullet and bool(sentences.HEADS_CONCLUSION.search(introduction))
    claims: list[Claim] = []
    for index, mention in enumerate(mentions):
        before = _FULL_STOP.split("§".join(pieces[max(0, index - 8) : index + 1]))[-1]
        after = following.CLOSING_COMMA.sub("", "§".join(pieces[index + 1 : index + 9])[:_REACH])
        is_first = not _without_lead_in(before)
        introduced = is_first and index == 0 and bool(introduction)
        before = (f"{introduction} {before}" if introduced else before)[-_REACH:]
        context = _Context(before, _without_lead_in(before), after)
        predicated = bool(preceding.PREDICATES.search(context.lead[-80:]) or following.IS_SO.match(after))
        echoes = bool(claims and preceding.ECHOES.search(context.lead[-12:]))
        role = claims[-1].role if echoes else _role(mention, context, predicated)
        ends, pauses = bool(following.ENDS.match(after)), bool(following.PAUSES.match(after))
        settles = ends and role >= Role.ASSERTED and bool(preceding.SETTLES.search(before[-60:]))
        if mention.faint and not (pauses and (role >= Role.PREFERRED or predicated or settles or is_first)):
            continue
        has_cue = predicated or settles or echoes or role not in (Role.DESCRIBED, Role.CONTRASTED, Role.ASSERTED)
        if mention.bare and not has_cue and _is_a_name(context):
            continue
        words = sentence[mention.start : mention.end]
        if words.endswith(("'s", "s'")) and role > Role.DESCRIBED:  # "a close-up's wider cousin"
            role = Role.DESCRIBED
        marker = "bullet" if bullet else "letter" if mention.lettered else "words" if pauses else None
        sequel = "alone" if ends else "with a comment" if pauses and not bullet else "in a sentence"
        claims.append(
            Claim(
                number,
                mention.choices,
                role,
                lettered=mention.lettered,
                bold=any(phrase in words or words in phrase for phrase in bold if phrase),
                predicated=predicated,
                concludes=settles or bool(preceding.CONCLUDES.search(before)) or follows_heading,
                settles=settles,
                adds=echoes or bool(preceding.ADDS.search(context.lead[-30:]) or following.ADDS.match(after)),
                hedges=len(mention.choices) > 1 and bool(sentences.HEDGES.search(words)),
                supposes=role is Role.DECLARED and bool(preceding.IN_A_CASE.match(before)),
                leads=is_first and index == 0 and pauses and role >= Role.ASSERTED and not openers,
                alone=is_first and (ends or after.startswith(". ")),
                introduced=introduced,
                layout=f"{marker} {sequel}" if is_first and marker else None,
            )
        )
    return claims


def _role(mention: Mention, context: _Context, predicated: bool) -> Role:
    """Try the cues in the order in which they override each other: "if the answer is B" declares nothing."""
    before, lead, after = context
    if following.DISMISSES.match(after):
        return Role.DECLARED if following.IS_THEREFORE_THE_ANSWER.match(after) else Role.DENIED
    if following.ON_CONDITION.match(after):
        return Role.ASIDE
    if preceding.NOT_MEANT.search(lead):
        return Role.ENTERTAINED if preceding.GRANTS.search(lead) else Role.ASIDE
    is_discussed = following.DEFINES.match(after) or following.DESCRIBES.match(after)
    # The option is only a subject in "Answer A shows the face", and in "Answer: A close-up shows less, so..."
    follows_label = lead.endswith(":") and not lead.endswith("say:") and not (mention.lettered and mention.worded)
    follows_noun = preceding.ANSWER_AS_NOUN.search(lead[-16:]) and not following.GIVES_REASON.match(after)
    if preceding.DECLARES.search(lead) and not ((follows_label and is_discussed) or follows_noun):
        return Role.ENTERTAINED if preceding.WAVERS.search(lead) else Role.DECLARED
    if preceding.PREFERS.search(lead):
        return Role.PREFERRED
    *earlier, clause = preceding.CLAUSE_END.split(_cleared(before, after))
    if preceding.DENIES.search(clause) or following.DISMISSES_LATER.match(after):
        return Role.DENIED
    contrast = preceding.CONTRASTS.search(clause)
    if preceding.COMPARES.search(clause) or (contrast and not any(earlier)):  # "While B is close, ..." concedes B
        return Role.ASIDE
    if lead.endswith("from") and following.GOES_ON_TO.match(after):  # "from left to right"
        return Role.ASIDE
    if following.IS_THE_ANSWER.match(after):
        return Role.DECLARED
    if following.PRAISES.match(after):
        return Role.PREFERRED
    if following.WOULD_BE.match(after) and not (mention.lettered and preceding.CONCLUDES.search(before)):
        return Role.ASIDE
    if preceding.ENTERTAINS.search(clause):
        return Role.ENTERTAINED
    is_generic = mention.lettered or clause.strip() in ("", "a", "an")
    is_defined = following.DEFINES.match(after) or (is_generic and following.DESCRIBES.match(after))
    if not predicated and (is_defined or preceding.SETS_APART.match(before)):
        return Role.DESCRIBED
    return Role.CONTRASTED if contrast and not predicated else Role.ASSERTED


def _is_a_name(context: _Context) -> bool:
    """Tell whether a bare letter that no cue marks is a variable or a name: "the value of A is", "hepatitis B"."""
    before, lead, after = context
    if preceding.SPEAKS_OF_CHOOSING.search(lead[-50:]) or following.SPEAKS_OF_CHOOSING.match(after):
        return False
    clause = _without_lead_in(preceding.CLAUSE_END.split(before)[-1]).strip()
    if clause in ("", "only", "both"):
        return bool(following.DEFINES_A_NAME.match(after))
    is_terse = following.ENDS.match(after) and len(lead.split()) <= 3  # "Pick B."
    return not (is_terse or (preceding.COPULA.search(clause) and following.PAUSES.match(after)))


def _cleared(before: str, after: str) -> str:
    """Drop from `before` what does not end a clause, though it looks as if it did. `after` shows if a list goes on."""
    both = f"{before}§{after[:40]}"
    return preceding.TRANSPARENT.sub(lambda found: "" if found.end() <= len(before) else found[0], both)[
        : -len(after[:40]) - 1
    ]


def _without_lead_in(before: str) -> str:
    found = preceding.LEAD_IN.search(before, max(0, len(before) - 40))
    return before[: found.start()] if found else before
