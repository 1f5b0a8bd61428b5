"""Cues at the start of the text after a mention."""

from .words import ARTICLE, BEST, CANDIDATE, IS, IS_IN_CHINESE, PICTURE, SURELY, cue, one_of

_WHICH = "(?:,? which)?"
_DIFFERENT = rf"(?:different|distinct)\b(?! from {ARTICLE}§)"
_WRONG = one_of(
    rf"not\b(?! only| {ARTICLE}§)",  # but "B - not C" denies C
    r"too\b|less\b|out\b|incorrect|wrong|false|unlikely|absent|inappropriate|unsuitable|ruled out|eliminated|excluded",
    rf"(?:the )?(?:most |more |very |quite )?(?:\w+ly )?(?:least|dissimilar|{_DIFFERENT})",
)
_FAILS = one_of(
    rf"(?:is|are|seems?|would be|looks?) (?:\w+ly |also |both |all )?{_WRONG}",
    r"(?:does|would|can|do|is|are|ca|wo) ?n[o']t\b|differs|lacks|fails",
    r"(?:can|should|must)(?: \w+)? be (?:ruled out|eliminated|excluded|dismissed|rejected)",
)
_WRONG_IN_CHINESE = one_of("错|太(?!合|符)|并不|可以?排除|被排除", "不太?(?:正确|对|符|合|准确|恰当|可能|是(?! ?§))")
_WRONG_IN_JAPANESE = one_of(
    "不正解|誤|間違|違|不適", "(?:正しく|(?:適切|正解)では?)(?:な|ありま)", "(?:当てはま[らり]|該当し)(?:な|ませ)"
)
_WRONG_IN_KOREAN = "(?:오답|틀[리린렸립]|(?:적[절합]하|맞|옳|해당[하되])지 않)"
DISMISSES = cue(
    rf" (?:also |clearly )?{_FAILS}",
    "[^§√]*×",
    f" ?:?(?:的?(?:说法|描述|表述))?[是都也均则]*{_WRONG_IN_CHINESE}",
    r" (?:less likely|unlikely)\b",  # "making B less likely"
    f" ?(?:では(?:な|あり)|じゃな|[はも]{_WRONG_IN_JAPANESE})",
    f" ?[은는이가도]? ?(?:정?답이 )?(?:아니|아닙|아닌|{_WRONG_IN_KOREAN})",
)
_MISFITS = one_of(
    r"(?:is |are )?(?:\w+ly )?(?:incorrect|wrong|unlikely|ruled out|absent|too (?!much|many|little|few)\w+)",
    r"(?:does|do|would) ?n[o']t (?:\w+ly )?(?:fit|match|apply|suit|share)",
    r"(?:is|are)? ?n[o']t (?:\w+ly )?(?:correct|right|the case|evident|present|seen)",
)
_SEEN_HERE = "(?:(?:seem|appear)(?: to)?(?: be)? )?(?:the case|evident|present|seen|used here|fit|match|apply)"
# These are too loose to undo a declaration.
DISMISSES_LATER = cue(
    rf" ?(?:[:|-] ?)+(?:no\b(?! \w)|{_MISFITS})",  # ": too tight"
    rf",? (?:which|but (?:this|that|it))(?: also)? {_MISFITS}",
    rf", [^,§]{{1,120}},(?: also)? {_FAILS}",  # ", which needs sun, does not fit"
    rf"[^§]{{0,160}}?, (?:which|but (?:this|that|it|they)) (?:is|are|does|do)(?: not|n't) {_SEEN_HERE}",
    r"(?: \w+){1,5} is not (?:applicable|the case)",
    "[^§,]{0,30}?(?:不符|错误|不正确)|[^§;.]{0,60},[故应可]?排除(?! ?§)",
    f" ?は[^§.]{{0,40}}{_WRONG_IN_JAPANESE}",
)

_THE_ANSWER = r"(?:the|my|a(?= correct)) (?:correct |right |final )?answer\b"
# After a denial, where the question asks for the false statement.
IS_THEREFORE_THE_ANSWER = cue(rf"[^§]*\b(?:so|and|thus|hence)(?: it| this)? is(?: {SURELY})? {_THE_ANSWER}")
IS_THE_ANSWER = cue(
    rf"{_WHICH} {IS}(?: {SURELY}| also)? {_THE_ANSWER}(?! (?:to|for) (?:an?|another)\b)",
    rf" ?{IS_IN_CHINESE}(?:本题的?)?(?:正确|正確|最佳)的?(?:答案|[选選][项項])",
    " ?(?:[がも]正解|が答え|を選[びぶ択])",
    " ?(?:[이가도] ?정답|[을를] ?(?:선택|고르|고릅))",
)
_SEEMS = rf"(?:{IS}|seems|fits|looks(?: like)?)(?: \w+ly| somewhat| much| also)? (?:the |my |a )?"
_NO_NOUN = r"(?= ?(?:$|[.,;:!(-]|(?:because|since|as|here|too|for this|to|than|with|given|in|compared)\b))"
_AGREES_WITH = "(?:corresponds? to|match(?:es)?|is consistent with)"
_ADVERB = rf"{_WHICH}(?:, however,)?(?: \w+ly)?"
PRAISES = cue(
    rf"{_WHICH} {_SEEMS}(?:{BEST}|right){_NO_NOUN}",  # but not "is best for faces", or "is the closest alternative"
    rf"{_WHICH} {_SEEMS}(?:{BEST}|right) (?:{CANDIDATE}|{PICTURE})\b(?! for \w+ing)",
    rf" the {BEST} {CANDIDATE}",  # "making B the likeliest choice"
    rf"{_ADVERB} (?:best|better|most \w+ly) (?:fits|matches|describes|suits|captures|represents|reflects)",
    rf"{_ADVERB} (?:fits|matches|suits|describes)(?: (?:the|this) \w+| it)? ?(?:best|better|well|perfectly|$|[.,;!])",
    rf"{_ADVERB}(?: appears to| seems to)? {_AGREES_WITH} the (?:reference|description|image|scene)",
    rf"{_ADVERB}(?: appears to| seems to)? (?:shares? (?:the same|a similar)|(?:pre)?dominates?\b)",
    r" it is\b(?! \w)|[^§×]*√",
    "[^§;.]{0,60},(?:故?当选|符合题意|与(?:图片|画面|题意)(?:一致|相符))",
    " ?:?也?是?(?:正确|正確|对(?!\\w)|最|符合|(?:比§)?更[为加]?(?:合适|符合|准确))",
    " ?(?:の方)?が(?:最も|一番|より|正し|適切|当てはま|該当)",
    " ?[이가] ?(?:가장|더 |맞|옳|적절)",
)
IS_SO = cue(  # the verb comes last
    " ?(?:です|だと|でしょう|である|[にと]なります|と(?:考え|判断)|に該当)",
    " ?(?:입니다|이다|예요|이에요|같습니다|에 해당|이?라고 (?:생각|판단)|으?로 (?:판단|보입))",
)

ADDS = cue(r"(?: \w+){1,2} (?:also|equally|too|as well)\b", " ?[也も도]")

ON_CONDITION = cue(
    r" ?\?",
    r" at first\b| (?:could|might|may) be(?: \w+){1,2} if\b",
    r"(?: is(?: \w+){1,3})?,? (?:only (?:if|when|for)|if(?! i\b))\b",
    "的(?:同学|人|话)|会|将|보다",
)
WOULD_BE = cue(rf"{_WHICH} would\b(?! be (?:the|my|correct|right|best))", " ?(?:の場合|なら|であれば|이?라면)")
GOES_ON_TO = cue(rf"[^§,]{{0,40}}? to {ARTICLE}§")  # "(from left) to right"
DEFINES = cue(
    r"(?:,[^,§]{1,30},)? (?:typically|usually|generally|often|normally)\b",
    "(?:,[^,§]{1,30},)?(?: only)? (?:means|refers|involves|requires|needs|implies)",
    r" (?:is|are) (?:often|used|when|where|defined|typically|usually|for|best for)\b",
    ", (?:in contrast|by contrast|on the other hand),",
)
# These define "a long shot", but describe "this long shot".
DESCRIBES = cue(r"(?: only)? (?:(?:show|frame|capture|include|use|cover|emphasi[sz]e|create)s?|focuses|has|is)\b")

CLOSING_COMMA = cue(r"^,(?= (?:is|are)\b)")  # "B, the long shot, is too wide"
GIVES_REASON = cue(r",? ?(?:$|[.!]|(?:because|since|as)\b)")
SPEAKS_OF_CHOOSING = cue(rf"(?: [a-z']+){{1,4}} (?:{CANDIDATE}|choose)\b")  # "is the only option"
DEFINES_A_NAME = cue(r" ?[=+×<>≈]| (?:is|are) (?:an? |the |equal|\d)")  # "= 2", "is the midpoint"
ENDS = cue("⟧? ?(?:it is)?[.!]?$")
PAUSES = cue(r"⟧? ?(?:$|[.:,;!(|√-]|(?:because|since|as|and|throughout|here|one)\b)", IS_SO.pattern)
