import pytest
from hypothesis import given
from hypothesis import strategies as st

from cinetechbench_hf.errors import InputError
from cinetechbench_hf.scoring.captions import tokenize
from cinetechbench_hf.scoring.captions.meteor_words import Normalizer, stem
from cinetechbench_hf.scoring.captions.tokenizer import Tokenizer
from tests.scoring.captions.odd_texts import EVERY_ODDITY

odd_text = st.lists(st.sampled_from([*EVERY_ODDITY, " ", " ", "The", "5"]) | st.text(max_size=3)).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's DON'T can't cannot she’s", "it 's do n't ca n't can not she 's"),
        ("**Scale:** ### a_b • 🎬", "** scale ** ### a_b •"),
        ("f/2.8 24-70mm 2.39:1 3.5mm 45° €3 ½", "f/2 .8 24-70mm 2.39:1 3.5 mm 45 ° $ 3 1/2"),
        ("(wide) [left] “quiet”—dark…", "-lrb- wide -rrb- -lsb- left -rsb- quiet dark"),
        ("e.g., U.S. Dr. No. 5 no. mass. Mass.", "e.g. u.s. dr. no. 5 no mass mass."),
        ("plan B. The end, plan B. works", "plan b the end plan b. works"),
        ('2 1/2 <a href="x y">', '2\xa01/2 <a\xa0href="x\xa0y">'),
        ("镜头，很美。 ΟΔΟΣ", "镜头 ， 很美 。 οδος"),
        ("one\rtwo\u2028three\x85four", "one two three four"),
        (" ?! ... ", "?!"),
    ],
)
def test_tokens(text, expected):
    assert tokenize(text) == expected.split(" ")


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("it 's n't o'clock 90's", "it ' s n 't o 'clock 90 's"),
        ("close-up a-b-c -lrb- 1,000 2.39:1", "close up a b-c -lrb- 1,000 2.39 : 1"),
        ("u.s.-based e.g. mr. x mr. 5 vs. 5 pp. 5 etc.", "us based eg mr. x mr . 5 vs. 5 pp. 5 etc ."),
        ("镜头 café кадр", "镜 头 café кадр"),
    ],
)
def test_meteors_words(tokens, expected):
    assert Normalizer().words(tokens.split()) == expected.split()


def test_stems_are_those_of_the_snowball_release_in_meteor():
    words = "added evening universal geologist organization generously skies hoping hopping cried ties agreed yearly"
    stems = "ad even univers geologist organ generous sky hope hop cri tie agre year"
    assert [stem(word) for word in words.split()] == stems.split()


@given(odd_text)
def test_any_text_gives_clean_tokens_and_words(text):
    tokens = tokenize(text)
    assert all(token and token == token.lower() and " " not in token and "\n" not in token for token in tokens)
    assert tokenize("\n" + "\t\r\n".join(text.split())) == tokens
    for word in Normalizer().words(tokens):
        assert word.split() == [word]
        assert len(stem(word)) <= len(word)


@given(st.lists(odd_text, max_size=4))
def test_earlier_texts_leave_no_trace(texts):
    shared = Tokenizer()
    assert [shared.tokens(text, "A text") for text in texts] == [tokenize(text) for text in texts]


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "NoneType, not text"), ("a" * 1_000_001, "1,000,000 characters"), ("a " * 100_001, "100,000 words")],
    ids=["none", "characters", "words"],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        tokenize(text)
