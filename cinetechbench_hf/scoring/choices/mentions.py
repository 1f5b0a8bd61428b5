"""The places where a sentence names options, and the outline that is left around them."""

import re
from collections.abc import Sequence

from .letters import LABELS_SOMETHING_ELSE, OPTION_WORD, find_letters
from .options import Options
from .wording import NOT_OFFERED, Mention

# "Extreme" before "Close-Up" makes it another technique than the option.
_WIDENED = re.compile(r"\b(?:extreme(?:ly)?|medium|ultra|counter|anti)[ -]+$", re.I)
# Adjectives that are options, but also describe anything in a picture: "a red coat", but "red tones" or "red is".
_EVERYDAY = re.compile(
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

# What belongs to a mention: "option (" before it, and ") shot" after it.
_DRESS_BEFORE = re.compile(rf"""(?:{OPTION_WORD} ?#?)?[(\["' ]*$""", re.I)
_DRESS_AFTER = re.compile(r"""[)\]"']*(?: ?[选選]?[项項]|번| (?:shot|lens|lighting|composition|option)s?\b)?[)\]"']*""")

# What may stand between two mentions: of one option, of a letter and any text, and in a list.
_APPOSITION = re.compile(r"[ .:,=/-]*(?:(?:which is|i\.e\.,?|that is,?|即|也就是) ?)?(?:an? |the )?", re.I)
_LABEL_AND_TEXT = re.compile("[ .:、-]*")
_JOINT = re.compile(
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
    found = [_worded(sentence, each) for each in (*options.words.find(sentence), *options.moves.find(sentence))]
    found += find_letters(sentence, options)
    mentions: list[Mention] = []
    taken = 0
    for mention in sorted(found, key=lambda each: (each.start, -each.end, each.faint)):
        if mention.start >= taken:
            taken = mention.end
            _add(mentions, mention, sentence)
    return _in_runs(mentions, sentence)


def outline(sentence: str, mentions: Sequence[Mention]) -> str:
    """Give the sentence in lower case, with § for each mention, so that no word of an option is taken for a cue."""
    starts, ends = [mention.start for mention in mentions], [mention.end for mention in mentions]
    return "§".join(sentence[end:start] for end, start in zip([0, *ends], [*starts, None], strict=True)).lower()


def _worded(sentence: str, mention: Mention) -> Mention:
    """Judge by its neighbours whether an option's words are meant as that option."""
    start, end, choices, faint = mention.start, mention.end, mention.choices, mention.faint
    words, before = sentence[start:end], sentence[max(0, start - 12) : start]
    if _WIDENED.search(before):
        choices = NOT_OFFERED
    if words.lower() == "no":  # "there is no cat"
        faint = bool(re.match(r" \w", sentence[end : end + 2]))
    elif words == "framing" and not sentence.startswith((" technique", " composition"), end):  # "the framing is tight"
        faint = bool(re.search(r"(?:\b(?:the|this|its)|al|ed) $", before, re.I))
    elif words.isdigit():
        faint = bool(LABELS_SOMETHING_ELSE.search(before))
    elif _EVERYDAY.fullmatch(words):
        faint = faint or not _OF_THE_PICTURE.match(sentence, end)
    return Mention(start, end, choices, worded=True, faint=faint)


def _add(mentions: list[Mention], bare: Mention, sentence: str) -> None:
    """Append a mention with its brackets and the word "option", or join it to one that names the same thing."""
    last = mentions[-1] if mentions else None
    floor = min(bare.start, max(last.end if last else 0, bare.start - 16))
    before, after = _DRESS_BEFORE.search(sentence, floor, bare.start), _DRESS_AFTER.match(sentence, bare.end)
    start = bare.start - len(before[0].lstrip()) if before else bare.start
    mention = bare._replace(start=start, end=after.end() if after else bare.end)
    if last and _are_one(sentence, last, mention):
        lettered, worded = last.lettered or mention.lettered, last.worded or mention.worded
        mentions[-1] = Mention(last.start, mention.end, last.choices, lettered, worded, last.faint and mention.faint)
    else:
        mentions.append(mention)


def _are_one(sentence: str, first: Mention, second: Mention) -> bool:
    gap = sentence[first.end : second.start]
    # In "The answer is B. Long shots do not...", the full stop is a real one.
    opens_sentence = "." in gap and bool(_VERB.match(sentence, second.end))
    if first.choices == second.choices:
        is_complete = opens_sentence and _ENDS_IN_COPULA.search(sentence[max(0, first.start - 10) : first.start])
        return bool(_APPOSITION.fullmatch(gap)) and not is_complete
    is_label = first.lettered and not first.worded and second.worded and _LABEL_AND_TEXT.fullmatch(gap)
    return bool(is_label and not opens_sentence and (gap.strip() or not first.faint))


def _in_runs(mentions: Sequence[Mention], sentence: str) -> list[Mention]:
    """Join the members of each list, as in "A, B or C", but not the clauses of "it is B, and C would be wider"."""
    runs: list[Mention] = []
    for mention in reversed(mentions):
        rest = runs[-1] if runs else None
        if rest and _continues_list(sentence, mention, rest):
            lettered, faint = mention.lettered or rest.lettered, mention.faint and rest.faint
            runs[-1] = Mention(
                mention.start,
                rest.end,
                mention.choices | rest.choices,
                lettered,
                faint=faint,
                bare=mention.bare and rest.bare,
            )
        else:
            runs.append(mention)
    return runs[::-1]


def _continues_list(sentence: str, first: Mention, rest: Mention) -> bool:
    joint = _JOINT.fullmatch(sentence, first.end, rest.start)
    if not joint:
        cases = _BY_CASES.fullmatch(sentence, first.end, rest.start)
        return bool(cases and sentence.startswith(cases[1], rest.end))
    before = sentence[max(0, first.start - 10) : first.start]
    if joint["either"]:
        return joint["either"] != "to" or "from " not in before
    ends_clause = not re.match(r" ?[\w√×]", sentence[rest.end : rest.end + 2])
    if "." in joint[0] or not (joint["both"] or joint["comma"]):
        return (
            first.lettered
            and rest.lettered
            and first.faint == rest.faint
            and not joint[0].strip()
            and (first.worded or ends_clause)
        )  # "A B"
    if joint["comma"]:
        follows_clause = joint["both"] or _ENDS_IN_COPULA.search(before)
        is_new_clause = follows_clause and _PLURAL_PREDICATE.match(sentence, rest.end)
        return ends_clause or (len(rest.choices) > 1 and not is_new_clause)
    return not _SINGULAR_PREDICATE.match(sentence, rest.end)
