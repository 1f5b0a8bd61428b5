"""Deciding which of a passage's claims is its answer.

The first of these that the passage contains decides:

1. Its last declaration ("the answer is B"), or else an option that opens it. Only a self-correction overrides these.
2. The one option that it denies, if it says that the question asks for the false one.
3. Its last conclusion ("so this is a long shot"), unless another option is claimed more strongly.
4. The first sentence to mention an option, if the next sentence justifies it.
5. Its strongest claims.

If several claims decide together, they must agree. Steps 3 to 5 give no answer if the reply refuses or is cut short.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from . import cues
from .claims import Claim, Passage, Stance

_CORRECTION_WINDOW = 3  # the number of sentences after "wait" in which any verdict replaces the answer


class Unread(StrEnum):
    """Why a reply has no choice. Results store these codes."""

    EMPTY = "empty"
    CUT_SHORT = "cut_short"
    REFUSED = "refused"
    SEVERAL = "several"
    NOT_OFFERED = "not_offered"
    DENIED = "denied"
    NO_CHOICE = "no_choice"


@dataclass(frozen=True)
class Reading:
    """A choice, or the reason for none. `evidence` quotes the reply, and is empty where no words of it decided."""

    choice: str | None = None
    evidence: str = ""
    reason: Unread | None = None


def decide(passage: Passage) -> Reading:
    if not passage.sentences:
        return Reading(reason=Unread.NO_CHOICE)
    if stated := _stated_answer(passage):
        return _after_corrections(passage, stated)
    if false := _false_statement(passage):
        return _reading(passage, false)
    if cues.OTHER_ANSWER.search(passage.plain_text(passage.last)) and not passage.claims_in(passage.last):
        return _refusal(passage, []) or Reading(None, passage.quote(passage.last), Unread.NOT_OFFERED)
    conclusion = _conclusion(passage)
    if passage.is_cut_short and not (conclusion and conclusion[0].sentence == passage.last):
        return _refusal(passage, []) or Reading(reason=Unread.CUT_SHORT)
    answer = conclusion or _justified_opening(passage) or _strongest(passage)
    if _ends_by_rejecting(passage) and not any(claim.is_verdict for claim in answer):
        answer = []
    return _refusal(passage, answer) or (_reading(passage, answer) if answer else _nothing_chosen(passage))


def _stated_answer(passage: Passage) -> Claim | None:
    """Find the last declaration, or else the opening. "C is also correct" and hypothetical answers replace neither."""
    fallback, with_keywords = None, passage.containing(cues.ANSWER_KEYWORDS)
    for number in sorted(with_keywords | {number + 1 for number in with_keywords - {passage.last}}, reverse=True):
        declared = [claim for claim in reversed(passage.claims_in(number)) if claim.stance is Stance.DECLARED]
        # A letter outranks a value beside it, as in "Answer: C, \boxed{12}".
        for claim in sorted(declared, key=lambda each: not each.by_letter or None in each.choices):
            if not (claim.adds or (claim.other_case and not claim.concludes)):
                return claim
            fallback = fallback or claim
    opening = next((claim for claim in passage.claims_in(0) if claim.leads), None)
    return opening or (fallback if fallback and not fallback.adds else None)


def _false_statement(passage: Passage) -> list[Claim]:
    """Find the choice in "We need the false statement. A, C and D are true. B is false."."""
    with_false = passage.containing(cues.FALSE_KEYWORDS)
    seeking = {number for number in with_false if cues.ASKS_FOR_FALSE.search(passage.plain_text(number))}
    if not seeking or len(passage.options.texts) < 3:
        return []
    denials = [claim for claim in passage.claims if claim.stance is Stance.DENIED]
    denials = [claim for claim in denials if claim.sentence == passage.last in seeking] or denials
    denied = {choice for claim in denials for choice in claim.choices}
    upheld = {choice for claim in passage.claims if claim.stance >= Stance.POSSIBLE for choice in claim.choices}
    return denials[-1:] if len(denied) == 1 and len(upheld) != 1 else []


def _ends_by_rejecting(passage: Passage) -> bool:
    """Tell whether "So D is wrong" is all that a reply concludes. It may answer a question for the false statement."""
    ending = [claim for claim in passage.claims_in(passage.last) if claim.stance is Stance.DENIED and claim.concludes]
    if len(passage.options.texts) < 3 or len(ending) != 1 or not ending[0].by_letter or len(ending[0].choices) > 1:
        return False
    return all(claim.choices == ending[0].choices for claim in passage.claims if claim.stance is Stance.DENIED)


def _after_corrections(passage: Passage, stated: Claim) -> Reading:
    """Keep a stated answer, unless the reply goes on to settle on another: "Wait, the feet are seen. So it is D."."""
    answer, doubted_at, with_keywords = stated, None, passage.containing(cues.ANSWER_KEYWORDS)
    upheld = stated  # what a later "also" adds to
    for number in range(stated.sentence, passage.last + 1):
        if number in with_keywords and cues.SELF_CORRECTION.search(passage.plain_text(number)):
            doubted_at = number
        reconsiders = doubted_at is not None and (number - doubted_at <= _CORRECTION_WINDOW or number == passage.last)
        claims = passage.claims_in(number) if reconsiders or answer.hedges or passage.may_have_letter(number) else []
        for claim in claims[claims.index(stated) + 1 :] if stated in claims else claims:
            withdraws = claim.stance is Stance.DENIED and claim.by_letter and claim.choices == answer.choices
            narrows = answer.hedges and claim.concludes and claim.is_verdict
            if (claim.final and claim.by_letter) or narrows or (reconsiders and (claim.is_verdict or withdraws)):
                answer = upheld = claim
            elif claim.adds and claim.stance >= Stance.PREFERRED and upheld.choices <= answer.choices:
                answer = replace(claim, choices=claim.choices | answer.choices)
            elif claim.stance >= Stance.PREFERRED:
                upheld = claim
    if answer.stance is Stance.DENIED:
        return Reading(None, passage.quote(answer.sentence), Unread.DENIED)
    if doubted_at is not None and answer.sentence < passage.last and passage.is_cut_short:
        return Reading(reason=Unread.CUT_SHORT)
    return _reading(passage, [answer])


def _conclusion(passage: Passage) -> list[Claim]:
    """Find the last "therefore", or an option that stands by itself at the end or on a line of its own."""
    for number in range(passage.last, -1, -1):
        is_separate = passage.sentences[number].opens_line
        drawn = _strongest_of(
            [
                claim
                for claim in passage.claims_in(number)
                if claim.stance >= Stance.DESCRIBED
                and (claim.concludes or (claim.alone and (number == passage.last or (is_separate and claim.by_letter))))
            ]
        )
        if drawn:
            return _unless_outweighed(passage, drawn)
    return []


def _unless_outweighed(passage: Passage, conclusion: list[Claim]) -> list[Claim]:
    """A later verdict that is as strong overrides a conclusion. Any verdict overrides one made only in passing."""
    drawn = conclusion[-1]
    in_passing = drawn.strength <= (Stance.ASSERTED, 0)
    is_one_of_many = drawn.stance is Stance.PREFERRED and drawn.sentence < passage.last  # "so A is true. So B is..."
    for claim in passage.claims_from(0 if in_passing or is_one_of_many else drawn.sentence + 1):
        is_later = claim.sentence > drawn.sentence
        if claim.choices == drawn.choices:
            if is_later and claim.stance is Stance.DENIED and (claim.concludes or in_passing):
                return []
        elif claim.is_verdict and (in_passing or (claim.strength >= drawn.strength and (is_later or claim.concludes))):
            return [claim] if is_later and claim.stance is Stance.PREFERRED else []
    return conclusion


def _justified_opening(passage: Passage) -> list[Claim]:
    """Find an opening with its justification: "The camera moves left. This is evident from..."."""
    first = next((claim.sentence for claim in passage.claims_from(0)), passage.last)
    if first == passage.last or not cues.JUSTIFICATION.search(passage.plain_text(first + 1)):
        return []
    return _strongest_of([claim for claim in passage.claims_in(first) if claim.stance >= Stance.POSSIBLE])


def _strongest(passage: Passage) -> list[Claim]:
    """Give the strongest claims, together with any weaker ones that cast doubt on them."""
    remaining = _not_denied(passage.claims)
    strongest = _strongest_of(remaining)
    if not strongest or strongest[0].stance > Stance.ASSERTED:
        return strongest
    if strongest[0].stance < Stance.POSSIBLE:
        # Describing an option chooses it only at the start of the reply, or if all others are denied.
        denied = {choice for claim in passage.claims if claim.stance is Stance.DENIED for choice in claim.choices}
        at_outset = remaining[0] is passage.claims[0] and (remaining[0].by_letter or remaining[0].sentence == 0)
        return remaining if at_outset or len(passage.options.texts.keys() - denied) == 1 else []
    if not strongest[0].emphasis:
        return [claim for claim in remaining if claim.stance >= Stance.CONTRASTED]
    return strongest + [
        claim for claim in remaining[remaining.index(strongest[-1]) :] if claim.stance is Stance.POSSIBLE
    ]


def _not_denied(claims: Sequence[Claim]) -> list[Claim]:
    """Drop denials and hypothetical mentions, and the passing mentions of an option that is denied later."""
    denied: set[str | None] = set()
    kept = []
    for claim in reversed(claims):
        if claim.stance is Stance.DENIED:
            denied |= claim.choices
        elif claim.stance >= Stance.DESCRIBED and (claim.is_verdict or not claim.choices <= denied):
            kept.append(claim)
    return kept[::-1]


def _strongest_of(claims: Sequence[Claim]) -> list[Claim]:
    top = max((claim.strength for claim in claims), default=None)
    return [claim for claim in claims if claim.strength == top]


def _refusal(passage: Passage, answer: Sequence[Claim]) -> Reading | None:
    """Find the last sentence that declines to choose, unless the answer is given in spite of it."""
    given = answer[-1] if answer else None
    is_strong = given and (given.is_verdict or given.by_letter or given.concludes)
    for number in range(passage.last, given.sentence - 1 if given and is_strong else -1, -1):
        words = passage.plain_text(number)
        none_fits = cues.NONE_FITS.search(words)
        if declines := none_fits or cues.REFUSAL.search(words):
            goes_on = given and given.sentence == number and cues.BUT.search(words, declines.end())
            declines_more = given and given.is_verdict and given.sentence < number and not none_fits
            if goes_on or declines_more:  # "I cannot be sure, but it is B", "It is B. I cannot tell the lens."
                return None
            return Reading(None, passage.quote(number), Unread.DENIED if none_fits else Unread.REFUSED)
    return None


def _reading(passage: Passage, claims: Sequence[Claim]) -> Reading:
    """Give the choice of these claims, provided that they agree on one offered option."""
    choice, *others = {choice for claim in claims for choice in claim.choices}
    strongest = _strongest_of(claims)[0]
    evidence = passage.quote(
        strongest.sentence, with_introduction=strongest.introduced and strongest.stance > Stance.ASSERTED
    )
    if others or not choice:
        return Reading(None, evidence, Unread.SEVERAL if others else Unread.NOT_OFFERED)
    return Reading(choice, evidence)


def _nothing_chosen(passage: Passage) -> Reading:
    denials = [claim.sentence for claim in passage.claims if claim.stance is Stance.DENIED]
    return Reading(None, passage.quote(denials[-1]), Unread.DENIED) if denials else Reading(reason=Unread.NO_CHOICE)
