"""What a reply says of each option that it mentions: first within one sentence, then in the lists around it."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from . import cues
from .mentions import Mention, Options, find_mentions
from .text import Keywords, bold_phrases, plain, split_sentences

_CONTEXT_CHARS = 200  # characters on each side of a mention in which cues are searched for
_FULL_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)\. ")
_LONGEST_QUOTE = 400
_BLANK_LINE = re.compile(r"(?:(?>\r\n|[\n\r\u2028\u2029]) *){2}")
_ENTRY_START = re.compile(r"[\W\d_]|[A-Za-z](?! [a-z]|[A-Za-z'])|(?i:option|choice)|[^\0-~]")
_ENTRY_HEAD = 46  # characters
_LONE_CAPITAL = re.compile(r"[A-ZＡ-Ｚ](?!'?[A-Za-z]| [a-z]{3})(?<![A-Za-z].)")


class Stance(IntEnum):
    """How strongly a sentence commits to an option, weakest first."""

    DENIED = 0  # "It is not B", "B is too wide"
    HYPOTHETICAL = 1  # "If it were B", "compared to B", "B?"
    DESCRIBED = 2  # "A long shot shows the whole body", or an entry in a list of the options
    CONTRASTED = 3  # "..., whereas B has more contrast"
    POSSIBLE = 4  # "It could be B"
    ASSERTED = 5  # "We see a long shot"
    PREFERRED = 6  # "B fits best"
    DECLARED = 7  # "The answer is B"


@dataclass(frozen=True)
class Claim:
    """One mention of an option, and what its sentence says of it."""

    sentence: int  # index in the passage
    choices: frozenset[str | None]
    stance: Stance
    # Emphasis
    by_letter: bool
    bold: bool
    about_image: bool  # said of the whole image, and not of an object in it: "This is a long shot"
    # Place in the argument
    concludes: bool  # follows "therefore" or a similar word
    final: bool  # a conclusion that consists of the option only: "So it is B."
    adds: bool  # is offered besides an earlier option: "C is also correct"
    hedges: bool  # "B or C"
    other_case: bool  # may be about a different image: "In a tighter frame, the answer would be B"
    # Layout
    leads: bool  # comes first in its sentence without being the subject: "B, since the feet are seen"
    alone: bool  # is the whole sentence
    introduced: bool  # completes the previous line: "The answer is:"
    layout: str | None  # set if it could start a list entry; the entries of one list have the same layout

    @property
    def emphasis(self) -> int:
        return self.by_letter + self.bold + self.about_image

    @property
    def strength(self) -> tuple[Stance, int]:
        return self.stance, self.emphasis

    @property
    def is_verdict(self) -> bool:
        """Whether it says what the answer is, rather than mentioning the option in passing."""
        return self.final or self.stance >= Stance.PREFERRED or (self.stance is Stance.ASSERTED and self.about_image)


class _Context(NamedTuple):
    """The masked sentence around one mention."""

    before: str
    lead: str  # `before`, without a last "clearly the" or the like
    after: str


def read_claims(number: int, text: str, options: Options, introduction: str) -> list[Claim]:
    """Read one sentence. `introduction` is the line before it, if this one completes it."""
    sentence, openers = cues.OPENER.subn("", plain(text))
    bullet = found[0] if (found := cues.BULLET.match(sentence)) else ""
    sentence = sentence.removeprefix(bullet)
    mentions = find_mentions(sentence, options)
    # The text between mentions. Cues see § in place of each mention, so an option's own words never match one.
    edges = [0, *(edge for mention in mentions for edge in (mention.start, mention.end)), len(sentence)]
    pieces = [sentence[start:end].lower() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    pieces[-1] += bullet.strip("-•+|>.) 0123456789")  # a tick or a cross means the same before and after
    bold = bold_phrases(text)
    follows_heading = not bullet and bool(cues.CONCLUSION_HEADING.search(introduction))
    claims: list[Claim] = []
    for index, mention in enumerate(mentions):
        before = _FULL_STOP.split("§".join(pieces[max(0, index - 8) : index + 1]))[-1]
        after = cues.CLOSING_COMMA.sub("", "§".join(pieces[index + 1 : index + 9])[:_CONTEXT_CHARS])
        is_first = not _without_lead_in(before)
        introduced = is_first and index == 0 and bool(introduction)
        before = (f"{introduction} {before}" if introduced else before)[-_CONTEXT_CHARS:]
        context = _Context(before, _without_lead_in(before), after)
        about_image = bool(cues.ABOUT_IMAGE_BEFORE.search(context.lead[-80:]) or cues.COPULA_AFTER.match(after))
        echoes = bool(claims and cues.SO_IS_BEFORE.search(context.lead[-12:]))
        stance = claims[-1].stance if echoes else _stance(mention, context, about_image)
        ends, pauses = bool(cues.SENTENCE_END_AFTER.match(after)), bool(cues.PHRASE_END_AFTER.match(after))
        final = ends and stance >= Stance.ASSERTED and bool(cues.FINAL_BEFORE.search(before[-60:]))
        if mention.weak and not (pauses and (stance >= Stance.PREFERRED or about_image or final or is_first)):
            continue
        words = sentence[mention.start : mention.end]
        hedges = len(mention.choices) > 1 and bool(cues.OR.search(words))
        is_passing = stance in (Stance.DESCRIBED, Stance.CONTRASTED, Stance.ASSERTED)
        if mention.bare and is_passing and not (about_image or final or echoes or hedges) and _is_a_name(context):
            continue
        if mention.bare and stance is Stance.PREFERRED and cues.NOUN_BEFORE.search(before[-40:]):
            continue
        if words.endswith(("'s", "s'")) and stance > Stance.DESCRIBED:  # "a close-up's wider cousin"
            stance = Stance.DESCRIBED
        marker = "bullet" if bullet else "letter" if mention.by_letter else "words" if pauses else None
        continuation = "alone" if ends else "with a comment" if pauses and not bullet else "in a sentence"
        claims.append(
            Claim(
                number,
                mention.choices,
                stance,
                by_letter=mention.by_letter,
                bold=any(phrase in words or words in phrase for phrase in bold if phrase),
                about_image=about_image,
                concludes=final or bool(cues.CONCLUSION_BEFORE.search(before)) or follows_heading,
                final=final,
                adds=echoes or bool(cues.ALSO_BEFORE.search(context.lead[-30:]) or cues.ALSO_AFTER.match(after)),
                hedges=hedges,
                other_case=stance is Stance.DECLARED and bool(cues.OTHER_CASE_BEFORE.match(before)),
                leads=is_first and index == 0 and pauses and stance >= Stance.ASSERTED and not openers,
                alone=is_first and (ends or after.startswith(". ")),
                introduced=introduced,
                layout=f"{marker} {continuation}" if is_first and marker else None,
            )
        )
    return claims


def _stance(mention: Mention, context: _Context, about_image: bool) -> Stance:
    """Try the cues in the order in which they override each other: "if the answer is B" declares nothing."""
    before, lead, after = context
    if cues.REJECTION_AFTER.match(after):
        return Stance.DECLARED if cues.THEREFORE_THE_ANSWER_AFTER.match(after) else Stance.DENIED
    if cues.CONDITION_AFTER.match(after):
        return Stance.HYPOTHETICAL
    if cues.HYPOTHETICAL_BEFORE.search(lead):
        return Stance.POSSIBLE if cues.TENTATIVE_BEFORE.search(lead) else Stance.HYPOTHETICAL
    is_discussed = cues.DEFINITION_AFTER.match(after) or cues.DESCRIPTION_AFTER.match(after)
    # These discuss an option without declaring it: "Answer: A close-up shows less, so...", "Answer A shows the face".
    follows_label = lead.endswith(":") and not lead.endswith("say:") and not (mention.by_letter and mention.by_text)
    follows_noun = cues.ANSWER_AS_NOUN.search(lead[-16:]) and not cues.END_OR_REASON_AFTER.match(after)
    if cues.DECLARATION_BEFORE.search(lead) and not ((follows_label and is_discussed) or follows_noun):
        return Stance.POSSIBLE if cues.HEDGE_BEFORE.search(lead) else Stance.DECLARED
    if cues.PREFERENCE_BEFORE.search(lead):
        return Stance.PREFERRED
    *earlier, clause = cues.CLAUSE_END.split(_without_ignored(before, after))
    if cues.NEGATION_BEFORE.search(clause) or cues.LOOSE_REJECTION_AFTER.match(after):
        return Stance.DENIED
    contrast = cues.CONCESSION_BEFORE.search(clause)
    if cues.COMPARISON_BEFORE.search(clause) or (contrast and not any(earlier)):  # "While B is close, ..." concedes B
        return Stance.HYPOTHETICAL
    if lead.endswith("from") and cues.RANGE_AFTER.match(after):  # "from left to right"
        return Stance.HYPOTHETICAL
    if cues.DECLARATION_AFTER.match(after):
        return Stance.DECLARED
    if cues.PREFERENCE_AFTER.match(after):
        return Stance.PREFERRED
    if cues.WOULD_AFTER.match(after) and not (mention.by_letter and cues.CONCLUSION_BEFORE.search(before)):
        return Stance.HYPOTHETICAL
    if cues.POSSIBILITY_BEFORE.search(clause):
        return Stance.POSSIBLE
    is_generic = mention.by_letter or clause.strip() in ("", "a", "an")
    is_defined = cues.DEFINITION_AFTER.match(after) or (is_generic and cues.DESCRIPTION_AFTER.match(after))
    if not about_image and (is_defined or cues.IN_CONTRAST_BEFORE.match(before)):
        return Stance.DESCRIBED
    return Stance.CONTRASTED if contrast and not about_image else Stance.ASSERTED


def _is_a_name(context: _Context) -> bool:
    """Tell whether a bare letter that no cue marks is a variable or a name: "the value of A is", "hepatitis B"."""
    before, lead, after = context
    if cues.CHOOSING_BEFORE.search(lead[-50:]) or cues.CHOOSING_AFTER.match(after):
        return False
    clause = _without_lead_in(cues.CLAUSE_END.split(before)[-1]).strip()
    if clause in ("", "only", "both"):
        return bool(cues.VARIABLE_AFTER.match(after))
    is_terse = cues.SENTENCE_END_AFTER.match(after) and len(lead.split()) <= 3  # "Pick B."
    return not (is_terse or (cues.COPULA_BEFORE.search(clause) and cues.PHRASE_END_AFTER.match(after)))


def _without_ignored(before: str, after: str) -> str:
    """Remove false negations and clause ends from `before`. `after` is needed to recognise the commas of a list."""
    ahead = f"§{after[:40]}"
    kept = cues.IGNORED_IN_CLAUSE.sub(lambda found: "" if found.end() <= len(before) else found[0], before + ahead)
    return kept[: -len(ahead)]


def _without_lead_in(before: str) -> str:
    found = cues.LEAD_IN.search(before, max(0, len(before) - 40))
    return before[: found.start()] if found else before


class Passage:
    """A text's sentences and claims. Sentences are parsed lazily, since most of a long reply is irrelevant."""

    def __init__(self, text: str, options: Options) -> None:
        self.text, self.options = text, options
        self.sentences = split_sentences(text)
        self.last = len(self.sentences) - 1
        self._read: dict[int, list[Claim]] = {}
        self._found: dict[Keywords, set[int]] = {}

    def plain_text(self, number: int) -> str:
        """Give a sentence in the form that the cues expect: lower case, without markup."""
        return plain(self.sentences[number].text).lower()

    def quote(self, number: int, *, with_introduction: bool = False) -> str:
        """Give a sentence verbatim, as evidence."""
        first = self.sentences[number - 1 if with_introduction else number]
        words = self.text[first.start : self.sentences[number].end].strip()
        return words[:_LONGEST_QUOTE] if number < self.last else words[-_LONGEST_QUOTE:]

    def containing(self, words: Keywords) -> set[int]:
        """Give the sentences that have any of these words."""
        if words not in self._found:
            places = words.positions(self.text)
            self._found[words] = {bisect(self.sentences, place, key=lambda each: each.start) - 1 for place in places}
        return self._found[words]

    def may_have_letter(self, number: int) -> bool:
        text = self.sentences[number].text
        has_one_capital = text[:2].isalpha() and text.isascii() and text[1:].islower()  # as most sentences have
        return not has_one_capital and bool(_LONE_CAPITAL.search(text))

    def claims_in(self, number: int) -> list[Claim]:
        return [self._as_entry(claim) if self._is_entry(claim) else claim for claim in self._raw_claims(number)]

    def claims_from(self, first: int) -> Iterator[Claim]:
        return (claim for number in range(first, self.last + 1) for claim in self.claims_in(number))

    @cached_property
    def claims(self) -> list[Claim]:
        return list(self.claims_from(0))

    @cached_property
    def is_cut_short(self) -> bool:
        """Whether reasoning stops in mid-sentence, as at a token limit."""
        return (
            bool(re.match(r"[\w,:]", self.text.rstrip()[-1:]))
            and not any(claim.alone for claim in self._raw_claims(self.last))
            and bool(cues.REASONING.search(self.text[:2000].lower()))
        )

    def _raw_claims(self, number: int) -> list[Claim]:
        """Give a sentence's claims before they are adjusted for lists."""
        if number not in self._read:
            sentence = self.sentences[number]
            line_before = self.plain_text(number - 1) if number and sentence.opens_line else ""
            introduction = line_before if cues.INTRODUCTION.search(line_before[-40:]) else ""
            self._read[number] = read_claims(number, sentence.text, self.options, introduction)
        return self._read[number]

    def _possible_entries(self, number: int) -> list[Claim]:
        """An entry is short, or starts with a bullet, a letter, or a few words and a colon or a dash."""
        text = self.sentences[number].text.strip()
        head = text[:_ENTRY_HEAD]
        is_marked = ":" in head or " - " in head or "–" in head or "—" in head
        return self._raw_claims(number) if is_marked or head == text or _ENTRY_START.match(text) else []

    def _is_entry(self, claim: Claim) -> bool:
        if not claim.layout:
            return False
        if claim.sentence == 0 and claim.by_letter and not self._opens_list(claim):
            return False
        return claim in self._entries

    def _opens_list(self, claim: Claim) -> bool:
        """A first line "C. Long Shot" is an answer, unless another entry follows directly, or B follows A."""
        for number in range(1, self.last + 1):
            if any(other.layout for other in self._possible_entries(number)):
                return True
            if self.sentences[number].opens_line:
                break
        with_letters = filter(self.may_have_letter, range(self.last + 1))
        later = (other for number in with_letters for other in self._possible_entries(number))
        return "A" in claim.choices and any(other.layout and "B" in other.choices for other in later)

    @cached_property
    def _entries(self) -> set[Claim]:
        """Find the claims that start the entries of a list of the options: different options with the same layout."""
        lists: list[list[Claim]] = []
        latest: dict[str, list[Claim]] = {}
        headings = self.containing(cues.OTHERS_KEYWORDS)
        for number in range(self.last + 1):
            if number in headings and cues.OTHERS_HEADING.search(self.plain_text(number)):
                latest.clear()
            for claim in self._possible_entries(number):
                if claim.layout:
                    entries = latest.get(claim.layout, [])
                    if not entries or any(claim.choices == entry.choices for entry in entries[-26:]):
                        entries = latest[claim.layout] = []
                        lists.append(entries)
                    entries.append(claim)
        return {entry for entries in lists if len(entries) > 1 for entry in entries}

    def _as_entry(self, claim: Claim) -> Claim:
        """An entry only describes its option, unless it goes on to say whether the option fits."""
        end = claim.sentence + 1
        while end <= self.last and not self._ends_comment(end, under_heading=claim.alone):
            end += 1
        comment = " ".join(self.plain_text(number) for number in range(claim.sentence, end))[-300:]
        is_praised = claim.stance >= Stance.PREFERRED and not claim.introduced
        is_picked_out = claim.alone and claim.bold and sum(entry.bold for entry in self._entries) == 1
        if claim.stance is Stance.DENIED or cues.ENTRY_REJECTED.search(comment):
            stance = Stance.DENIED
        elif is_praised or is_picked_out or cues.ENTRY_ACCEPTED.search(comment):
            stance = Stance.PREFERRED
        else:
            stance = min(claim.stance, Stance.DESCRIBED)
        return replace(claim, stance=stance, bold=False, about_image=False, concludes=False, leads=False, alone=False)

    def _ends_comment(self, number: int, *, under_heading: bool) -> bool:
        """An entry's comment is the rest of its line. If the entry is alone there, it is the rest of its paragraph."""
        sentence = self.sentences[number]
        gap = self.text[self.sentences[number - 1].start : sentence.start]
        is_separate = bool(_BLANK_LINE.search(gap)) if under_heading else sentence.opens_line
        return is_separate or any(claim.layout or claim.by_letter for claim in self._raw_claims(number))
