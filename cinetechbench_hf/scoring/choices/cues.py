"""The phrases that show what a sentence says of an option. To teach the reader a phrase or a language, add a line.

The patterns run on a masked sentence: without markup, in lower case, and with § in place of each mention of an option,
as in "the answer is §, not §.". Each lists its English forms first, then Chinese, Japanese and Korean.
"""

import re

from .text import Keywords


def one_of(*forms: str) -> str:
    return f"(?:{'|'.join(forms)})"


def cue(*forms: str) -> re.Pattern[str]:
    return re.compile(one_of(*forms))


def ending(*forms: str) -> re.Pattern[str]:
    """Compile a cue that must come at the end of the searched text."""
    return re.compile(one_of(*forms) + "$")


SURELY = one_of(
    "(?:most |very |almost )?(?:likely|probably|certainly)",
    "therefore|thus|hence|clearly|definitely|actually|indeed|really|obviously|here|then|still|simply",
)
IS = one_of("is|'s|are|was|remains|becomes", r"(?:would|should|must|will|has to|seems to|appears to)(?: \w+ly)? be")
IS_IN_CHINESE = "(?:应该|應該|应当|应|應|也可以|也|就|只能|最可能|一定|确实)?(?:是|为|為|选择?|選擇?)"
ARTICLE = "(?:an? |the )?"
_APT = one_of(
    "appropriate|accurate|suitable|likely|fitting|precise|plausible|probable|apt",
    "similar|reasonable|relevant|consistent|dominant|prominent|specific",
)
BEST = one_of(
    "correct|best|better|closest|nearest|dominant|predominant|main|primary",
    "closer(?= match| fit)",  # but a shot that is "closer" is only tighter
    rf"(?:most|more) (?:\w+ly )?{_APT}",
)
CANDIDATE = one_of("answer|option|choice|one|match|fit|guess|pick|description|term|label|classification|category")
PICTURE = one_of(
    "image|picture|photo(?:graph)?|still|frame|scene|shot|clip|video|camera|lens|light(?:ing)?|composition|framing",
    "colou?rs?|palette|tones?|hue|angle|scale|size|movement|motion|technique|style|length|type|look|setup",
)


# Cues that are searched for in the text before a mention

# Removed from the start of a sentence, so that an option after them is still seen to start a list entry.
OPENER = cue(r"^(?:(?:\[[解分]析\]:?|[解分]析:|(?:首先|其次|然后|接着|最后),|(?i:explanation|analysis):) ?)+(?=.)")
BULLET = cue(r"(?:(?:-(?!\d)|[•+|>√×]) ?|\d{1,2}[.)] (?=\S))*")
_LEAD_IN = rf"(?:[ ,]|\b(?:{SURELY}|an?|the)\b)*"
LEAD_IN = ending(_LEAD_IN)  # "(is) clearly the", removed before an `ending` cue is searched for
CHOOSING_BEFORE = ending(r"\b(?:i|my|answer|option|choice)\b\S*(?: \S+){0,4}", "我(?!们).{0,6}")
_NOT_A_NAME = one_of(
    rf"\w+ly|\w+ing|{SURELY}|an?|the|that|which|and|but|or|so|yet|as|since|because|while|whereas|(?:al)?though|when",
    "however|now|also|only|just|even|maybe|perhaps|overall|well|yes|no|ok|okay|hmm|instead|otherwise|is|seems|guess",
    f"{CANDIDATE}|statement|alternative|item|response",
)
# One noun that opens a clause makes the letter part of a name: "Company A is better".
NOUN_BEFORE = ending(rf"(?:^|[.,;:] )(?:the )?(?!{_NOT_A_NAME} )[a-z]+ ")
COPULA_BEFORE = ending(rf"\b(?:{IS}|be)", "[是为為は은는]")

_ABOUT = r",? (?:to|for|from|among|of|in|based on|given|that|which|according to|describing) [^.:§]{1,100}?"
# "(answer) to this question, then, would be"
_EQUALS = rf"(?:{_ABOUT})?(?:,? {SURELY},?)? ?(?:{IS}(?: also)?|[:=>\]-]|=>)"
_THE_ANSWER = r"\b(?:answer|(?:correct|right|final|my|selected|chosen) (?:\w+ )?(?:option|choice|pick|letter))"
_I_WOULD = r"\b(?:i|we)(?:'d|'ll|'m| am| would| will| must| should| have to)?(?: \w+ly| also)?"
_CHOOSE = one_of(
    "choose|chose|pick|select|say|answer|stick with|settle on|opt for",
    "go(?:ing)? (?:with|for)|lean(?:ing)? towards?",
)
DECLARATION_BEFORE = ending(
    rf"{_THE_ANSWER}(?:{_EQUALS})?[ :-]*(?:it's|it is)?",
    rf"{_I_WOULD} {_CHOOSE}:?(?: it's| it is)?",
    r"\b(?:chang|revis|correct|updat)\w+ my (?:answer|choice) to",
    "^(?:choice|option|selection|verdict|final) ?:",
    "⟦",  # \boxed{
    rf"答案\]?(?:{IS_IN_CHINESE}|[ :])*|^\[?答\]? ?:",
    rf"(?:正确|正確|最佳|最终|最[合符恰准][^,.]{{1,8}}?)的?[选選][项項择擇](?:{IS_IN_CHINESE}|[ :])*",
    "(?<![不别勿])(?<!不[能应该会可])[选選][择擇]?(?:的?是)?:?",  # 故选, but not 不选
    r"(?:答え|(?<!不)正解|[回解]答|正答|(?:正しい|適切な)(?:選択肢|もの|の))\]?[ はが:、]*",
    r"(?:정답|(?<![가-힣])답변?)\]?[ 은는이:]*",
    r"\b(?:respuesta|réponse|antwort|resposta|risposta|ответ)(?: \w+)? ?(?::|es|est|ist|lautet|é|è|-):?(?: la)?",
)
ANSWER_AS_NOUN = ending(r"(?<!correct )(?<!final )\banswer")  # "the answer (D) implies" only names an option
HEDGE_BEFORE = ending(r"\b(?:maybe|perhaps)(?: \w+){2,4}:?")  # "maybe the answer is"
PREFERENCE_BEFORE = ending(
    rf"\b{BEST} (?:\w+ ){{0,2}}?(?:{CANDIDATE}|{PICTURE}){_EQUALS}:?",  # "the best term for it is"
    rf"\b(?:option|choice|one) (?:that|which) [^.:§]{{1,100}}? {IS}:?",  # "the one that fits is"
    rf"\bthe (?:best|closest) {IS}|\bit would be:|\bmy guess {IS}",
    r"\b(?:best|most \w+) (?:described|classified|characteri[sz]ed|categori[sz]ed) (?:as|by):?",
    r"\b(?:best (?:matches|fits|aligns with)|(?:fits|aligns|matches) best(?: \w+)?):?",
    r"\bit(?: is|'s) more(?: of| likely to be| likely that(?: it is)?)?",
    r"\b(?:closest to|most consistent with|leans (?:more )?towards?(?: being)?):?",
    "(?:正确|最[^,.]{1,12})的是:?",
    "(?:가장 [^,.]{1,12}|옳은) (?:것|선택지|보기)[은는]",
)

_SUBJECT = rf"\b(?:it|this|that|{PICTURE})(?: used| shown| seen| employed| here)?(?: {SURELY})? ?"
_VERB = rf"(?:{IS}|appears|seems|looks(?: like)?|uses|employs|follows|has(?: been)?|move[sd])"
_PARTICIPLE = r"(?: being)?(?: \w+ed| \w+ing| lit| shot| taken| known| made)?"
_PREPOSITION = "(?: (?:as|at|in|with|using|to|towards?|from))?"
# The option is said of the image as a whole ("this is a §"), and not of some object in it.
ABOUT_IMAGE_BEFORE = ending(
    one_of(
        _SUBJECT + _VERB + _PARTICIPLE + _PREPOSITION,  # "the scene appears to be lit with"
        r"\bcamera|\bi (?:think|believe)(?: that)?|\bi\.e\.",
        r"\b(?:known|classified|described|categori[sz]ed|referred to) as|\bconsidered",
        r"\bdominated by(?: \w+)?|\b(?:predominantly|primarily|mainly)(?: follows| uses)?",
        r"\b(?:example|characteristics?|typical|indicative|definition) (?:of|for)",
        r"\b(?:suggest(?:s|ing)|indicat(?:es|ing)|(?:points|corresponds) to|(?:aligns|consistent) with)",
    )
    + r"(?: \w+ly)?:?",
    "(?:这|我觉得|我认为)是(?:一[个种])?|[应應][该該当]?[是为為]|属于|(?:采用|使用)(?:了|的是)",
)

CONCLUSION_BEFORE = cue(
    r"\b(?:therefore|thus|hence|consequently|ultimately|overall,|on balance|all in all)",
    r"\b(?:in (?:conclusion|summary|short)|to (?:sum up|summari[sz]e|conclude)|mak(?:es|ing) (?:it|this))",
    r"\bso(?=,| ?$| §| (?:it|this|that's|the|i|in|we|my|an?)\b)",
    r"\b(?:given|based on|considering|from) (?:all )?th(?:is|ese|at)\b(?! (?:image|still|frame|clip|video))",
    r"\b(?:given|based on|considering|from) the (?:above|analysis)",
    r"^this (?:\w+ ){0,3}(?:indicates|suggests|means) that",
    r"\b(?:answer|conclusion|verdict|summary)\]? ?:",
    r"因此|所以|综上|綜上|故(?!事)|总之|由此|结论|\[答案\]",
    "したがって|従って|よって|ゆえに|以上(?:より|から)|結論",
    "따라서|그러므로|그래서|결론",
)
_AFTER_ALL = one_of(
    "so|therefore|thus|hence|leav(?:es|ing)(?: us with)?",
    "actually|wait|correction|i meant?|on (?:second thoughts?|reflection)",
)
_IT_IS = "(?:it|this)(?:'s| is| must be| should be)"
FINAL_BEFORE = ending(rf"\b{_AFTER_ALL}[,:!.]?(?: no,?)?(?: {_IT_IS})?(?: rather)?{_LEAD_IN}")
ALSO_BEFORE = ending(
    rf"\balso(?: be| {_CHOOSE})?|\banother correct \w+(?: {IS}|:)|^alternatively,.*", "也(?:可以)?[是为选]"
)
SO_IS_BEFORE = ending(r"\bso (?:is|are|does|do)")  # "B is wrong, and so is C"

# "If I had to pick" and "if we look closely" are not hypothetical.
_WEIGH = r"(?:had to|have to|must|were forced|were to|look|consider|judge|go by|compare|examine|analy[sz]e)\b"
_SUPPOSING = one_of(
    rf"\bif\b(?! (?:i|we|you|one) {_WEIGH}| forced| pressed)",
    r"\b(?:unless|otherwise|whether(?![^,]* or not,)|had it|had the)\b",
    r"\b(?:at first|initially|i (?:first )?thought|tempt\w+|common mistake)\b",  # a view since abandoned
    r"\b(?:some|one|others|you) (?:might|may|could|would)\b",  # someone else's view
    r"\bi doubt|(?:n't|\bnot|\bnever) (?:think|believe|say|mean)\b",
    "如果(?!只能|必须|一定要)|假如|若|[误错]选|有人|もし|만약",
)
_IN_EARNEST = r"\b(?:but|so|however|therefore|i think|i believe)\b|, and the|但|所以|因此|[;!?]"
_RUNNER_UP = r"\b" + one_of(
    "(?:wrong|incorrect)(?= answer)|another(?! correct)|other|alternative",
    "second(?:ary)?|next|first|initial|previous|runner.up",
)
_NOTION = rf"(?:{CANDIDATE}|instinct|impression|thought)s?(?: that \w+ to mind)?"
_IN_ANOTHER_CASE = r"(?:^for (?!th(?:is|ese|at)|the (?:image|given|question))[^,]{1,40},|\bin (?:that|which) case,?)"
HYPOTHETICAL_BEFORE = ending(
    rf"{_SUPPOSING}(?:(?!{_IN_EARNEST}).)*",
    rf"{_RUNNER_UP}[ -](?:{BEST} |possible |likely )?{_NOTION}(?: {IS}|:)?",
    rf"{_IN_ANOTHER_CASE} the (?:\w+ )?answer would be",
    r"""(?:\be\.g\.|\bfor example|\blike),?:? ["'][^"']*|\bformat\b[^,]{0,20}answer:""",  # an example of a reply
    r"\b(?:(?:patch|hint|touch|bit|splash|trace|accent)(?:e?s)? of|a little|with some)",  # a small part of the image
    r"\(which would (?!make)[^)]*",  # describes a rejected option
)
# Exceptions to the above, whose condition is not about the image. They count if the reply says nothing stronger.
_ASKED = r"(?:the question|you(?: are|'re)? (?:mean|ask)|i understand|that(?: is|'s) the case|so,)"
TENTATIVE_BEFORE = ending(
    rf"\bif {_ASKED}(?:(?!\bif\b|\bwere\b|\bhad\b)[^§])*(?:{_THE_ANSWER}{_EQUALS}:?|[, ]{_IT_IS})",
    r"\b(?:one|you) (?:might|may|could|would) (?:call|label|describe|classify) (?:it|this)(?: \w+)??(?: as)?",
    "如果(?:题目)?问的是[^§]*答案[是为]",
)
OTHER_CASE_BEFORE = cue(r"(?:(?:in|with|under|at) (?:an?|another|other|different)|without) [^,]{1,60},.*(?:would|'d)\b")
IN_CONTRAST_BEFORE = cue(r"^(?:in contrast|by contrast|on the other hand|conversely)\b")

# The remaining cues before a mention are searched for only within its clause.

CLAUSE_END = cue(
    "[.,;:!?] ?| - ",
    r"\b(?:(?<!anything )but|yet|so(?! \w+ as| \w+ that)|because|therefore|rather(?! than)|instead(?! of))\b",
    r"\b(?:which|and (?=(?:the|it|this|is|shows|uses)\b)|in this(?= $))\b",
    # A new subject or an inference, unless it is itself denied: "no sign that it is", "nothing suggests".
    rf"\b(?<!that )(?<!like )(?<!no way )(?:it|this|the {PICTURE}) ?{IS}\b",
    r"\b(?:making|leav(?:es|ing))\b",
    r"\b(?<!(?<!and )that )(?<!nothing )(?<!nothing here )(?<!no evidence )"
    r"(?:(?:suggest|indicat)(?:s|es|ing)|points to)\b",
    r"(?=\b(?:while|whilst|whereas|although|though)\b)",
    "、|而是|但是?|なく|아니라|아닌",
)
_OPENS_CLAUSE = r"(?:an?|the|it|this|which|but|and|so|as|with|just|only|\w+ing|\w+ly)\b"
_ITEM = r"(?: [\w§-]+){1,3}"
# Phrases that look like a negation or the end of a clause, but are neither.
IGNORED_IN_CLAUSE = cue(
    r"\b(?:no doubt|no question|not only|without (?:a )?doubt|(?:nothing|none) other than|nothing but)\b",
    r"\([^()§]{6,120}\)",
    rf"\b(?:that|which) (?:does|do|is)(?: not|n't) [^,§]{{1,60}}(?= is {ARTICLE}§)",  # "the one that does not move is"
    ",? which(?= would)",  # "no distortion, which would suggest"
    rf",(?={_ITEM}(?:,{_ITEM})?,? n?or\b| n?or\b| such as\b| like\b)",  # the commas of a list
    rf"\bthe (?!{PICTURE})\w+,(?= (?!{_OPENS_CLAUSE})\w+ \w+ (?:of|typical|that)\b)",  # "the tight, warm look of"
)
NEGATION_BEFORE = cue(
    r"\b(?:not|no|never|neither|nor|cannot|without|lacks)\b|n't\b",
    r"\b(?:nothing|unlikely|little (?:evidence|sign)|(?:fails|wrong|mistake) to)\b",
    r"\b(?:hardly|far from(?: being)?) an? $",
    r"\b(?:incorrect|false|wrong) (?:statement|option|choice|one)s? (?:is|are) $",
    r"\b(?:than|instead of|opposed to|anything but|mistaken for|confused with|too \w+ (?:for|to be))\b",
    r"\b(?:rul(?:e|es|ed|ing) out|(?:eliminat|exclud|dismiss|reject|disagree)\w*)\b",
    r"\b(?:lack|absence) of(?:(?: \w+){0,2} $|.* that would\b)|\b(?:off|non)-$|× $",
    "(?:错误|不正确)的?(?:答案|选项|一项)?[是为:] ?$",
    "不是|不选|不能选|不应|不可能|不属于|不符合|而非|并非|排除|没有",
)
COMPARISON_BEFORE = cue(
    r"\b(?:compared|relative|contrast|comparison) (?:to|with)\b|§ over $",
    r"\b(?:unlike|despite|differ\w* from|versus|vs|between|among|apart from|except)\b",
    # These bring the option up without judging it.
    r"^(?:let me |let's |now )?(?:check|consider|examine|evaluate|look at|to (?:identify|determine)) (?:an? |the )?$",
    r"^the definition of an? $|\bask(?:s|ed) about\b",
    "相比|比 ?$",
)
CONCESSION_BEFORE = cue(r"\b(?:while|whilst|whereas|although|though)\b", "虽然|而")
POSSIBILITY_BEFORE = cue(r"\b(?:could|might|may)(?: \w+)? be\b|\b(?:maybe|perhaps|possibly|alternatively)\b", "可能")


# Cues that are matched at the start of the text after a mention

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
REJECTION_AFTER = cue(
    rf" (?:also |clearly )?{_FAILS}",
    r"[^§√]*(?<!\d)(?<!\d )×",  # a cross, but not a product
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
# Less reliable than the above, so these do not override a declaration.
LOOSE_REJECTION_AFTER = cue(
    rf" ?(?:[:|-] ?)+(?:no\b(?! \w)|{_MISFITS})",  # ": too tight"
    rf",? (?:which|but (?:this|that|it))(?: also)? {_MISFITS}",
    rf", [^,§]{{1,120}},(?: also)? {_FAILS}",  # ", which needs sun, does not fit"
    rf"[^§]{{0,160}}?, (?:which|but (?:this|that|it|they)) (?:is|are|does|do)(?: not|n't) {_SEEN_HERE}",
    r"(?: \w+){1,5} is not (?:applicable|the case)",
    "[^§,]{0,30}?(?:不符|错误|不正确)|[^§;.]{0,60},[故应可]?排除(?! ?§)",
    f" ?は[^§.]{{0,40}}{_WRONG_IN_JAPANESE}",
)

_ANSWER_PHRASE = r"(?:the|my|a(?= correct)) (?:correct |right |final )?answer\b"
# After a denial, where the question asks for the false statement.
THEREFORE_THE_ANSWER_AFTER = cue(rf"[^§]*\b(?:so|and|thus|hence)(?: it| this)? is(?: {SURELY})? {_ANSWER_PHRASE}")
DECLARATION_AFTER = cue(
    rf"{_WHICH} {IS}(?: {SURELY}| also)? {_ANSWER_PHRASE}(?! (?:to|for) (?:an?|another)\b)",
    rf" ?{IS_IN_CHINESE}(?:本题的?)?(?:正确|正確|最佳)的?(?:答案|[选選][项項])",
    " ?(?:[がも]正解|が答え|を選[びぶ択])",
    " ?(?:[이가도] ?정답|[을를] ?(?:선택|고르|고릅))",
)
_SEEMS = rf"(?:{IS}|seems|fits|looks(?: like)?)(?: \w+ly| somewhat| much| also)? (?:the |my |a )?"
_NO_NOUN = r"(?= ?(?:$|[.,;:!(-]|(?:because|since|as|here|too|for this|to|than|with|given|in|compared)\b))"
_AGREES_WITH = "(?:corresponds? to|match(?:es)?|is consistent with)"
_ADVERB = rf"{_WHICH}(?:, however,)?(?: \w+ly)?"
PREFERENCE_AFTER = cue(
    rf"{_WHICH} {_SEEMS}(?:{BEST}|right){_NO_NOUN}",  # but not "is best for faces", or "is the closest alternative"
    rf"{_WHICH} {_SEEMS}(?:{BEST}|right) (?:{CANDIDATE}|{PICTURE})\b(?! for \w+ing)",
    rf" the {BEST} {CANDIDATE}",  # "making B the likeliest choice"
    rf"{_ADVERB} (?:best|better|most \w+ly) (?:fits|matches|describes|suits|captures|represents|reflects)",
    rf"{_ADVERB} (?:fits|matches|suits|describes)(?: (?:the|this) \w+| it)? ?(?:best|better|well|perfectly|$|[.,;!])",
    rf"{_ADVERB}(?: appears to| seems to)? {_AGREES_WITH} the (?:reference|description|image|scene)",
    rf"{_ADVERB}(?: appears to| seems to)? (?:shares? (?:the same|a similar)|(?:pre)?dominates?\b)",
    r" it is\b(?! \w)|[^§×]*√(?![\d§(])",  # a tick, but not a root
    "[^§;.]{0,60},(?:故?当选|符合题意|与(?:图片|画面|题意)(?:一致|相符))",
    " ?:?也?是?(?:正确|正確|对(?!\\w)|最|符合|(?:比§)?更[为加]?(?:合适|符合|准确))",
    " ?(?:の方)?が(?:最も|一番|より|正し|適切|当てはま|該当)",
    " ?[이가] ?(?:가장|더 |맞|옳|적절)",
)
COPULA_AFTER = cue(  # the verb comes last
    " ?(?:です|だと|でしょう|である|[にと]なります|と(?:考え|判断)|に該当)",
    " ?(?:입니다|이다|예요|이에요|같습니다|에 해당|이?라고 (?:생각|판단)|으?로 (?:판단|보입))",
)

ALSO_AFTER = cue(r"(?: \w+){1,2} (?:also|equally|too|as well)\b", " ?[也も도]")

CONDITION_AFTER = cue(
    r" ?\?",
    r" at first\b| (?:could|might|may) be(?: \w+){1,2} if\b",
    r"(?: is(?: \w+){1,3})?,? (?:only (?:if|when|for)|if(?! i\b))\b",
    "的(?:同学|人|话)|会|将|보다",
)
WOULD_AFTER = cue(rf"{_WHICH} would\b(?! be (?:the|my|correct|right|best))", " ?(?:の場合|なら|であれば|이?라면)")
RANGE_AFTER = cue(rf"[^§,]{{0,40}}? to {ARTICLE}§")  # "(from left) to right"
DEFINITION_AFTER = cue(
    r"(?:,[^,§]{1,30},)? (?:typically|usually|generally|often|normally)\b",
    "(?:,[^,§]{1,30},)?(?: only)? (?:means|refers|involves|requires|needs|implies)",
    r" (?:is|are) (?:often|used|when|where|defined|typically|usually|for|best for)\b",
    ", (?:in contrast|by contrast|on the other hand),",
)
# These define "a long shot", but describe "this long shot".
DESCRIPTION_AFTER = cue(
    r"(?: only)? (?:(?:show|frame|capture|include|use|cover|emphasi[sz]e|create)s?|focuses|has|is)\b"
)

CLOSING_COMMA = cue(r"^,(?= (?:is|are)\b)")  # "B, the long shot, is too wide"
END_OR_REASON_AFTER = cue(r",? ?(?:$|[.!]|(?:because|since|as)\b)")
CHOOSING_AFTER = cue(rf"(?: [a-z']+){{1,4}} (?:{CANDIDATE}|choose)\b")  # "is the only option"
VARIABLE_AFTER = cue(r" ?[=+×<>≈]| (?:is|are) (?:an? |the |equal|\d)")  # "= 2", "is the midpoint"
SENTENCE_END_AFTER = cue("⟧? ?(?:it is)?[.!]?$")
PHRASE_END_AFTER = cue(r"⟧? ?(?:$|[.:,;!(|√-]|(?:because|since|as|and|throughout|here|one)\b)", COPULA_AFTER.pattern)


# Cues in a whole sentence or line

_HESITATES = (
    "wait|actually|correction|sorry|i mean|scratch that|hold on|let me re|on second thought|on reflection",
    "upon reflection|on closer|upon closer|looking again|looking closer|looking more",
    "等等|不对|更正|いや|訂正|잠깐|정정",
)
# Every declaration and self-correction contains one of these words, so other sentences need not be parsed for them.
ANSWER_KEYWORDS = Keywords(
    "answer|boxed|fbox|option|choice|choos|chose|pick|select|letter|verdict|final|say|lean",
    "go with|going with|go for|going for|stick with|settle on|opt for",
    "答|选|選|正解|なの|なもの|いの|いもの|답|선택|고르|고릅",
    "respuesta|réponse|antwort|resposta|risposta|ответ",
    "hmm|edit",
    *_HESITATES,
)
SELF_CORRECTION = cue(rf"(?:^|[.,;!] ?|\bbut )(?!wait \w+ \w|waiting){one_of(*_HESITATES, 'hmm, (?:but|no)|edit:')}")
OR = cue(r"\bor\b", "或|还是|または|か|또는|혹은")  # searched for inside one mention
FALSE_KEYWORDS = Keywords("false|incorrect|wrong|not true|not correct|错误|不正确")
ASKS_FOR_FALSE = cue(
    r"\bthe (?:(?:false|incorrect|wrong) statement\b|(?:false|incorrect) (?:option|choice|one) is\b)",
    r"\bwhich (?:statement|option|one|of)\b[^.]{0,40}\bis (?:not (?:true|correct)|false|incorrect)",
    "(?:错误|不正确)的(?:选项|一项)?是|选出(?:错误|不正确)",
)
REASONING = cue(
    r"^(?:okay|alright|hmm)\b|\b(?:let's|let me|let us|(?:i|we) need to|to determine|step by step|step 1)\b",
    "首先|让我|逐一|まず|먼저",
)
_BACKED = one_of(
    "evident|evidenced|because|clear|apparent|indicated|shows in|shown|seen|see this|tell",
    "determined|inferred|observed|deduced|concluded|supported|suggested|demonstrated",
)
JUSTIFICATION = cue(rf"^(?:this|that|it|we|you)(?: \w+){{0,2}}? {_BACKED}\b")  # "This can be seen from"

_CANNOT = one_of(
    "cannot|can not|can't|(?:unable|impossible|not possible|not able|no way) to",
    r"(?:hard|difficult) to(?! \w+ (?:the )?exact)",
)
_CANNOT = rf"\b{_CANNOT} (?:\w+ly )?(?:be )?"
_OF_PEOPLE = r".{0,30}\b(?:who|people|persons?|individuals?|actors?|characters?|anyone|film|movie)\b"
_THE_PICTURE = r"(?: an?| the| any| this| your)?(?: \w+)? (?:image|picture|photo|still|video|clip|anything|it\b)"
# Declining to name the actors, or not seeing their feet, is not a refusal to answer.
REFUSAL = cue(
    rf"{_CANNOT}(?:answer|decid|choos|select|(?:determin|tell|identif|say|help|assist)(?!{_OF_PEOPLE}))",
    rf"{_CANNOT}(?:see|view|analy[sz]e|access|process)(?: or \w+)?{_THE_PICTURE}",
    rf"\bplease (?:provide|upload|share|attach){_THE_PICTURE}",
    r"\bno (?:image|picture|video) (?:was|is|has been) (?:provided|attached)|n[o']t have the (?:cap)?ability",
    r"\b(?:not enough|insufficient) (?:information|context)|\bi (?:do not|don't) know|\b(?:not |un)sure\b",
    "(?:无法|無法|不能|难以)(?:确定|判断|回答|得出|看到|查看|识别)|不知道",
    "(?:判断|回答|特定|確認)でき(?:ません|ない)|[わ分]かりません",
    "(?:판단할|알|볼|답할|확인할) 수 없|모르겠",
)
NONE_FITS = cue(
    r"\bnone of (?:the above|these|them|the (?:\w+ )?(?:options|choices|answers))",
    r"\bno (?:correct|right) (?:answer|option)|\banswer is (?:neither|none)",
    r"\bneither(?: one| option| choice| of \w+(?: \w+)?)? (?:fits|applies|matches|is correct|is right)"
    r"(?![^,.]*\b(?:close|exact|perfect)ly)",
    "没有正确的?(?:答案|选项)|以上都不|正解[はが](?:ありません|ない)|정답이 없",
)
BUT = cue(r"\b(?:but|however|though)\b", "但|不过|が、|지만")
# An answer is given, in a sentence that names no option.
OTHER_ANSWER = cue(r"\banswer is:? \W*\d|^(?:final )?answer ?: ?\S+(?: \S+)?$|⟦", r"答案\]?[是为:]+ ?\d")

# A line that the next one completes, such as "The answer is:".
INTRODUCTION = ending(
    r":|\b(?:is|be)|^\W*(?:\w+ )?(?:answer|choice|conclusion|verdict)\W*",
    r"(?:答案|答え|正解|[回解]答|정답)\W*|[是为は은]",
)
CONCLUSION_HEADING = ending(r"(?:answer|conclusion|verdict|答案|结论|結論|결론)\W*")
# A heading such as "Why not the other options".
OTHERS_KEYWORDS = Keywords("other|remaining|其")
OTHERS_HEADING = cue(r"\b(?:others|(?:other|remaining) (?:option|choice|answer)s)\b[^.]*$", "其[他余]选项[^.]*$")

# The verdict on an entry in a list of the options.
_OPENS, _CLOSES = r"(?:[:|.,(-]|=>|which) ?", r"(?:[.,!|)]| [|-]| as\b|$)"
_WHAT_WE_SEE = r"(?:what (?:we see|is shown)|(?:the|this|our) (?:image|picture|still|clip|video|scene|shot|\w+tion))"
_WHAT_WE_SEE += r"(?: here| in (?:the|this) \w+)?"
ENTRY_ACCEPTED = cue(
    rf"{_OPENS}(?:yes|true|correct|as (?:seen|shown) here){_CLOSES}",
    rf"{_OPENS}(?:this |that |it )?is (?:\w+ly )?(?:correct|the (?:case|one|best \w+)|{_WHAT_WE_SEE}){_CLOSES}",
    rf"{_OPENS}(?:this |that |it )?(?:\w+ly )?(?:matches|fits)(?: well| \w+ly| here| {_WHAT_WE_SEE})?{_CLOSES}",
    "[,:](?:符合|正确)",
)
ENTRY_REJECTED = cue(
    rf"{_OPENS}(?:no|false|incorrect|wrong){_CLOSES}",
    r"\bnot (?:a match|correct|this one|the case|applicable)|n[o']t (?:fit|match|apply|seem (?:to fit|appropriate))",
    "不符|错误|不正确|排除",
)
