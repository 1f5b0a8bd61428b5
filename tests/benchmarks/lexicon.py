"""How well the lexicon judge reads real descriptions, and how its time grows with the length of a text.

Run: python -m tests.benchmarks.lexicon
"""

import logging
import random
import sys
import time

from cinetechbench_hf import score_description
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.judges.lexicon import LexiconJudge
from cinetechbench_hf.judges.verdicts import Query
from cinetechbench_hf.taxonomy import DIMENSIONS, LABELS, STILL_DIMENSIONS
from tests.conftest import REAL_DATA
from tests.judges.lexicon import clip_captions
from tests.judges.lexicon.readings import MODELS, agreement, model_file

SHORT, LONG = 20_000, 200_000
RUNS = 5
MOST_GROWTH = 1.5 * LONG / SHORT
TERMS = ("not", "or", ",", "a close-up", "soft", "light", "red", "50mm", "the camera", "pans", "left", "then", "is")


def report_stills(name):
    pairs = agreement(REAL_DATA, name)
    print(f"Stills, {name:12}  Pairs  Same labels  With a true label  Same verdict")
    for dimension in (*STILL_DIMENSIONS, "all"):
        own = [pair for pair in pairs if dimension in (pair.dimension, "all")]
        same = sum(pair.read == pair.found for pair in own) / len(own)
        verdicts = [pair.has_same_verdict for pair in own if pair.truth]
        share = sum(verdicts) / len(verdicts)
        print(f"{dimension:20}  {len(own):5}  {same:11.1%}  {len(verdicts):17}  {share:12.1%}")
    return share


def report_clips():
    print("\nCaptions of clips  Captions  Same verdict")
    for name in ("development", "held out"):
        same = clip_captions.agreement(REAL_DATA, name)
        print(f"{name:17}  {len(same):8}  {sum(same):4} {sum(same) / len(same):7.1%}")
    return sum(same) / len(same)


def blind_texts(references):
    """Give texts that are the same for every still."""
    commonest = (
        "A medium shot from a low angle, by the rule of thirds, in blue tones and soft light, with a 70 mm lens."
    )
    hedge = "A medium shot or long shot, from a low or high angle, in blue and yellow tones, in soft or hard light."
    every_term = "\n".join(f"{dimension}: {', '.join(LABELS[dimension])}" for dimension in STILL_DIMENSIONS)
    texts = {"blind: one guess": commonest, "blind: a hedge": hedge, "blind: every term": every_term}
    return {name: dict.fromkeys(references, text) for name, text in texts.items()}


def report_scores():
    data = open_source(REAL_DATA / "upstream")
    references = {item.id: item.description for item in data.items("image_description")}
    blind, models = blind_texts(references), {each: model_file(REAL_DATA, each) for each in MODELS}
    scores = {}
    print("\nDescriptions        F1 standard  F1 paper  Labels per hit  Balanced recall")
    for name, texts in {"references": references, **models, **blind}.items():
        standard, paper = (score_description(texts, data, protocol=each) for each in ("standard", "paper"))
        scores[name] = standard.metrics
        print(
            f"{name:18}  {standard.metrics['f1']:11.3f}  {paper.metrics['f1']:8.3f}  "
            f"{standard.details['labels_per_hit']:14.2f}  {standard.metrics['balanced_recall']:15.3f}"
        )
    chance = standard.baselines["chance"]["balanced_recall"]
    print(f"{'chance':18}  {chance:54.3f}")
    return {
        "F1 of 0.90 or more for the references": scores["references"]["f1"] >= 0.90,
        "balanced recall of 0.75 or more for the references": scores["references"]["balanced_recall"] >= 0.75,
        "chance at most for each blind text": all(scores[name]["balanced_recall"] <= chance + 1e-12 for name in blind),
    }


def seconds(text):
    start = time.process_time()
    LexiconJudge().judge([Query(text, dimension) for dimension in DIMENSIONS])
    return time.process_time() - start


def report_growth():
    shuffled = random.Random(0)
    texts = {
        "one sentence, looping": "It is not a close-up but a medium shot in soft light. " * LONG,
        "terms, no full stop": " ".join(shuffled.choices(TERMS, k=LONG)),
        "numbered headings": "".join(f"Scale {number}: medium\n" for number in range(LONG)),
        "spaced hyphens": "a close - up - " * LONG,
        "one word": "a" * LONG,
    }
    holds = True
    print(f"\nText, all seven dimensions  {SHORT:,} characters  {LONG:,}  Growth")
    for name, text in texts.items():
        # The best of a few runs leaves out the reading of the terms, and noise in times as short as these.
        short, long = (min(seconds(text[:length]) for _ in range(RUNS)) for length in (SHORT, LONG))
        print(f"{name:26}  {short:15.2f} s  {long:5.2f} s  {long / short:5.1f}")
        holds &= long / short <= MOST_GROWTH
    return holds


def main():
    if not REAL_DATA.is_dir():
        sys.exit("This benchmark needs the real inputs in ../shared/data.")
    logging.disable(logging.WARNING)
    targets = {
        "the same verdict on 95% or more of the development pairs of stills": report_stills("development") >= 0.95,
        "the same verdict on 92% or more of the held-out captions of clips": report_clips() >= 0.92,
        **report_scores(),
        f"ten times the text takes at most {MOST_GROWTH:.0f} times as long": report_growth(),
    }
    print()
    for target, holds in targets.items():
        print(f"{'holds' if holds else 'FAILS'}: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
