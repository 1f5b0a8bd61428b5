"""pycocoevalcap itself, called as the benchmark's authors call it. It needs Java."""

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

# Before version 18, Java reads its input in the locale's encoding.
JAVA_READS_UTF8 = "-Dfile.encoding=UTF-8"


def coco_tokens(groups):
    """Tokenize lists of texts. A filler line after each text stops the tokenizer from looking into the next."""
    captions = {
        item: [{"caption": line} for text in texts for line in (" ".join(text.split()), "filler")]
        for item, texts in enumerate(groups)
    }
    return {item: lines[::2] for item, lines in PTBTokenizer().tokenize(captions).items()}


def coco_scores(predictions, references):
    """Give each metric's corpus score and its scores for each item, in percent."""
    predicted, expected = coco_tokens([[text] for text in predictions]), coco_tokens(references)
    bleu, item_bleu = Bleu(4).compute_score(expected, predicted, verbose=0)
    meteor = Meteor()
    with meteor.meteor_p.stdout, meteor.meteor_p.stderr:  # pycocoevalcap leaves these pipes open
        meteor_scores = meteor.compute_score(expected, predicted)
    scores = {
        "bleu4": (bleu[3], item_bleu[3]),
        "meteor": meteor_scores,
        "rouge_l": Rouge().compute_score(expected, predicted),
    }
    return {name: (100 * float(total), [100 * each for each in items]) for name, (total, items) in scores.items()}
