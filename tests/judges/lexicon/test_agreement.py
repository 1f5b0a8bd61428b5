"""The judge against other readers' labels on real texts.

The development sets guard against regressions. Never change the lexicon to suit the set that is held out.
"""

from tests.judges.lexicon import clip_captions
from tests.judges.lexicon.readings import agreement


def test_the_judge_keeps_its_agreement_on_the_development_pairs(real_data):
    pairs = agreement(real_data, "development")
    verdicts = [pair.has_same_verdict for pair in pairs if pair.truth]
    assert (len(pairs), len(verdicts)) == (2400, 1720)
    assert sum(pair.read == pair.found for pair in pairs) / len(pairs) >= 0.95
    assert sum(verdicts) / len(verdicts) >= 0.965


def test_the_judge_agrees_on_94_percent_of_the_development_captions_of_clips(real_data):
    same = clip_captions.agreement(real_data, "development")
    assert len(same) == 1490
    assert sum(same) / len(same) >= 0.94


def test_the_judge_agrees_on_92_percent_of_held_out_captions_of_clips(real_data):
    same = clip_captions.agreement(real_data, "held out")
    assert len(same) == 1243
    assert sum(same) / len(same) >= 0.92
