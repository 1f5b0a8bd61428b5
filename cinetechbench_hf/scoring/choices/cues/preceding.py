"""Cues in the text before a mention."""

from .words import ARTICLE, BEST, CANDIDATE, IS, IS_IN_CHINESE, PICTURE, SURELY, cue, ending, one_of

# These say nothing of the option after them, and would hide that it heads an entry of a list.
OPENER = cue(r"^(?:(?:\[[解分]析\]:?|[解分]析:|(?:首先|其次|然后|接着|最后),|(?i:explanation|analysis):) ?)+(?=.)")
BULLET = cue(r"(?:(?:-(?!\d)|[•+|>√×]) ?|\d{1,2}[.)] (?=\S))*")
_LEAD_IN = rf"(?:[ ,]|\b(?:{SURELY}|an?|the)\b)*"
LEAD_IN = ending(_LEAD_IN)  # "(is) clearly the", dropped before an `ending` is sought
SPEAKS_OF_CHOOSING = ending(r"\b(?:i|my|answer|option|choice)\b\S*(?: \S+){0,4}", "我(?!们).{0,6}")
COPULA = ending(rf"\b(?:{IS}|be)", "[是为為は은는]")

_ABOUT = r",? (?:to|for|from|among|of|in|based on|given|that|which|according to|describing) [^.:§]{1,100}?"
# "(answer) to this question, then, would be"
_EQUALS = rf"(?:{_ABOUT})?(?:,? {SURELY},?)? ?(?:{IS}(?: also)?|[:=>\]-]|=>)"
_THE_ANSWER = r"\b(?:answer|(?:correct|right|final|my|selected|chosen) (?:\w+ )?(?:option|choice|pick|letter))"
_I_WOULD = r"\b(?:i|we)(?:'d|'ll|'m| am| would| will| must| should| have to)?(?: \w+ly| also)?"
_CHOOSE = one_of(
    "choose|chose|pick|select|say|answer|stick with|settle on|opt for",
    "go(?:ing)? (?:with|for)|lean(?:ing)? towards?",
)
DECLARES = ending(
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
WAVERS = ending(r"\b(?:maybe|perhaps)(?: \w+){2,4}:?")  # "maybe the answer is"
PREFERS = ending(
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
# Says what the picture is, where a mere mention may be of anything in it.
PREDICATES = ending(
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

CONCLUDES = cue(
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
SETTLES = ending(rf"\b{_AFTER_ALL}[,:!.]?(?: no,?)?(?: {_IT_IS})?(?: rather)?{_LEAD_IN}")
ADDS = ending(rf"\balso(?: be| {_CHOOSE})?|\banother correct \w+(?: {IS}|:)|^alternatively,.*", "也(?:可以)?[是为选]")
ECHOES = ending(r"\bso (?:is|are|does|do)")  # "B is wrong, and so is C"

# "If I had to pick" and "if we look closely" suppose nothing about the picture.
_WEIGH = r"(?:had to|have to|must|were forced|were to|look|consider|judge|go by|compare|examine|analy[sz]e)\b"
_SUPPOSING = one_of(
    rf"\bif\b(?! (?:i|we|you|one) {_WEIGH}| forced| pressed)",
    r"\b(?:unless|otherwise|whether(?![^,]* or not,)|had it|had the)\b",
    r"\b(?:at first|initially|i (?:first )?thought|tempt\w+|common mistake)\b",  # given up since
    r"\b(?:some|one|others|you) (?:might|may|could|would)\b",  # another's view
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
NOT_MEANT = ending(
    rf"{_SUPPOSING}(?:(?!{_IN_EARNEST}).)*",
    rf"{_RUNNER_UP}[ -](?:{BEST} |possible |likely )?{_NOTION}(?: {IS}|:)?",
    rf"{_IN_ANOTHER_CASE} the (?:\w+ )?answer would be",
    r"""(?:\be\.g\.|\bfor example|\blike),?:? ["'][^"']*|\bformat\b[^,]{0,20}answer:""",  # an example of a reply
    r"\b(?:(?:patch|hint|touch|bit|splash|trace|accent)(?:e?s)? of|a little|with some)",  # played down
    r"\(which would (?!make)[^)]*",  # of what the picture is not
)
# Of the above, these suppose nothing about the picture. They choose an option where the reply says nothing firmer.
_ASKED = r"(?:the question|you(?: are|'re)? (?:mean|ask)|i understand|that(?: is|'s) the case|so,)"
GRANTS = ending(
    rf"\bif {_ASKED}(?:(?!\bif\b|\bwere\b|\bhad\b)[^§])*(?:{_THE_ANSWER}{_EQUALS}:?|[, ]{_IT_IS})",
    r"\b(?:one|you) (?:might|may|could|would) (?:call|label|describe|classify) (?:it|this)(?: \w+)??(?: as)?",
    "如果(?:题目)?问的是[^§]*答案[是为]",
)
IN_A_CASE = cue(r"(?:(?:in|with|under|at) (?:an?|another|other|different)|without) [^,]{1,60},.*(?:would|'d)\b")
SETS_APART = cue(r"^(?:in contrast|by contrast|on the other hand|conversely)\b")

# The cues from here on reach only to the start of the mention's clause.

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
# What neither ends a clause nor denies the mention, though it looks as if it did.
TRANSPARENT = cue(
    r"\b(?:no doubt|no question|not only|without (?:a )?doubt|(?:nothing|none) other than|nothing but)\b",
    r"\([^()§]{6,120}\)",
    rf"\b(?:that|which) (?:does|do|is)(?: not|n't) [^,§]{{1,60}}(?= is {ARTICLE}§)",  # "the one that does not move is"
    ",? which(?= would)",  # "no distortion, which would suggest"
    rf",(?={_ITEM}(?:,{_ITEM})?,? n?or\b| n?or\b| such as\b| like\b)",  # the commas of a list
    rf"\bthe (?!{PICTURE})\w+,(?= (?!{_OPENS_CLAUSE})\w+ \w+ (?:of|typical|that)\b)",  # "the tight, warm look of"
)
DENIES = cue(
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
COMPARES = cue(
    r"\b(?:compared|relative|contrast|comparison) (?:to|with)\b|§ over $",
    r"\b(?:unlike|despite|differ\w* from|versus|vs|between|among|apart from|except)\b",
    # These only raise the option.
    r"^(?:let me |let's |now )?(?:check|consider|examine|evaluate|look at|to (?:identify|determine)) (?:an? |the )?$",
    r"^the definition of an? $|\bask(?:s|ed) about\b",
    "相比|比 ?$",
)
CONTRASTS = cue(r"\b(?:while|whilst|whereas|although|though)\b", "虽然|而")
ENTERTAINS = cue(r"\b(?:could|might|may)(?: \w+)? be\b|\b(?:maybe|perhaps|possibly|alternatively)\b", "可能")
