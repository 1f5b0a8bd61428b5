"""Our own prompts, and the multiple-choice questions that are made from a user's labels.

The authors have not published their prompts for description and generation. A question that is made from labels
depends only on its own file's name and labels, so adding other files never changes it.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from string import ascii_uppercase

from ..formats.files import file_key
from ..records import Item
from ..taxonomy import AXES, LABELS, MOVEMENT, axis_of, join_steps, movement_steps

PROMPTS_VERSION = 1

IMAGE_DESCRIPTION = (
    "Describe this film still as a cinematographer would. First describe the scene, then its mood. Then name the "
    "shot scale, the camera angle, the composition, the dominant colour, the lighting and the focal length, and say "
    "what each adds to the scene. Write plain paragraphs."
)
VIDEO_DESCRIPTION = (
    "Describe this film clip as a cinematographer would. First describe the scene, then its mood. Then name the "
    "camera movement and its direction; if there are several, give them in order and say which happen together. "
    "Say what the movement adds to the scene. Write plain paragraphs."
)

_QUESTIONS = {
    "Scale": "What is the shot scale of this still?",
    "height": "From what height does the camera see the subject in this still?",
    "side": "From which side does the camera see the subject in this still?",
    "Composition": "Which composition best describes this still?",
    "Colors": "Which colour dominates this still?",
    "intensity": "Which lighting key does this still use?",
    "quality": "What is the quality of the light in this still?",
    "direction": "Where does the main light come from in this still?",
    "Focal Lengths": "Which kind of lens was this still most likely shot with?",
    MOVEMENT: "Which camera movement does this clip use? Directions are the camera's, as seen from behind it.",
}
_CAMERA_DOES = {
    "Fixed Shot": "stays still",
    "Dolly In Shot": "dollies in, moving forward",
    "Dolly Out Shot": "dollies out, moving backward",
    "Trucking Left Shot": "trucks left, moving sideways",
    "Trucking Right Shot": "trucks right, moving sideways",
    "Crane Shot": "moves vertically on a crane",
    "Tracking Shot": "tracks the subject, moving along with it",
    "Pan Left Shot": "pans left",
    "Pan Right Shot": "pans right",
    "Tilt Up Shot": "tilts up",
    "Tilt Down Shot": "tilts down",
    "Rolling Clockwise Shot": "rolls clockwise",
    "Rolling Counterclockwise Shot": "rolls counterclockwise",
    "Zoom In Shot": "zooms in",
    "Zoom Out Shot": "zooms out",
}
_JOINS = {"": "The camera ", "with": ", while it ", "then": ". Then it ", "then adds": ". As that goes on, it also "}
SEED = 0  # saved replies are letters, so another seed would change what they mean
CLIP_OPTIONS = 4  # as in the benchmark


def question_prompt(dimension: str, label: str, options: Sequence[str]) -> str:
    ask = _QUESTIONS.get(dimension) or _QUESTIONS[axis_of(dimension, label) or ""]
    return with_lettered_options(ask, options)


def with_lettered_options(question: str, options: Sequence[str]) -> str:
    lines = [f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options, strict=False)]
    return "\n".join([question, *lines, "Answer with the letter of one option."])


def generation_prompt(movement: str) -> str:
    return f"Continue this film frame as one unbroken shot. {movement_in_words(movement)}"


def movement_in_words(movement: str) -> str:
    steps = movement_steps(movement)
    words = "".join(_JOINS[joiner] + _CAMERA_DOES[label] for joiner, label in steps or []) or f"Camera: {movement}"
    return f"{words}."


def questions(config: str, files: Mapping[str, Mapping[str, Sequence[str]]]) -> tuple[Item, ...]:
    """Ask about each label of each file. `files` gives a file's labels by dimension."""
    asked = []
    for name, labels in files.items():
        for item in _items_without_options(config, name, labels):
            texts = [item.label, *_wrong_options(item, labels[item.dimension])]
            # The order ignores which option is right, so correcting a still's label leaves its prompt as it was.
            asked.append(_with_options(item, _shuffled(texts, f"{file_key(name)}/{item.dimension}")))
    return tuple(asked)


def _with_options(item: Item, texts: Sequence[str]) -> Item:
    options = dict(zip(ascii_uppercase, texts, strict=False))
    prompt = question_prompt(item.dimension, item.label, texts)
    return replace(item, prompt=prompt, options=options, answer=ascii_uppercase[texts.index(item.label)])


def distractors(dimension: str, label: str, true: Sequence[str]) -> list[str]:
    """Give the labels on this one's axis that are not true of the file. All movements are one axis."""
    if dimension == MOVEMENT:
        made = {move for each in true for _, move in movement_steps(each) or []}
        return [each for each in LABELS[MOVEMENT] if each not in made]
    axis = axis_of(dimension, label)
    return [each for each in (AXES[dimension][axis] if axis else LABELS[dimension]) if each not in true]


def _items_without_options(config: str, name: str, labels: Mapping[str, Sequence[str]]) -> Iterator[Item]:
    """A file's only question has its name as id. Several are NAME#Scale, NAME#Lighting, NAME#Lighting-2."""
    several = sum(map(len, labels.values())) > 1
    for dimension, true in labels.items():
        for number, label in enumerate(sorted(true), 1):
            own_id = _id(name, dimension, number) if several else name
            yield Item(own_id, config, dimension=dimension, label=label, file_name=name)


def _id(name: str, dimension: str, number: int) -> str:
    return f"{name}#{dimension}" + (f"-{number}" if number > 1 else "")


def _wrong_options(item: Item, true: Sequence[str]) -> list[str]:
    key = file_key(item.id)
    wrong = _shuffled(distractors(item.dimension, item.label, true), key)
    if item.dimension != MOVEMENT:
        return wrong
    steps = movement_steps(item.label) or []
    return _combined_distractors(steps, wrong) if len(steps) > 1 else wrong[: CLIP_OPTIONS - 1]


def _combined_distractors(steps: Sequence[tuple[str, str]], wrong: Sequence[str]) -> list[str]:
    """Swap a combined movement's first move, its last, or both. So no option stands out by length or overlap."""

    def family(move: str) -> str:
        return move.split()[0]

    taken = {family(move) for _, move in steps} | {"Fixed"}
    # One move of each unused family comes first, so that no option pans both ways at once.
    apart = {family(move): move for move in wrong if family(move) not in taken}
    others = [*apart.values(), *wrong, *wrong]
    (_, first), *between, (joiner, last) = steps
    ends = list(product((first, others[0]), (last, others[1])))[1:]
    return [join_steps([("", start), *between, (joiner, end)]) for start, end in ends]


def former_orders(item: Item) -> Iterator[Item]:
    """Give each order of options that earlier releases could have shown.

    They gave successive questions successive right letters, and shuffled the other options by the id. The label and
    the id may have changed since, so every combination is given.
    """
    if _is_from_labels(item):
        numbered = (_id(item.file_name, item.dimension, number + 1) for number in range(len(LABELS[item.dimension])))
        ids = dict.fromkeys([item.id, item.file_name, *numbered])
        for name, label, place in product(ids, item.options.values(), range(len(item.options))):
            yield _with_answer_at(item, name, label, place)


def former_questions(items: Iterable[Item]) -> Iterator[Item]:
    """Give the questions as those releases made them from the same labels."""
    turns: Counter[tuple[str, int]] = Counter()
    own = filter(_is_from_labels, items)
    for item in sorted(own, key=lambda item: (item.dimension, item.label, _seeded_hash(file_key(item.id)))):
        count = len(item.options)
        answer = _shuffled(ascii_uppercase[:count], item.config)[turns[item.config, count] % count]
        turns[item.config, count] += 1
        yield _with_answer_at(item, item.id, item.label, ascii_uppercase.index(answer))


def _with_answer_at(item: Item, name: str, label: str, place: int) -> Item:
    texts = _shuffled(set(item.options.values()) - {label}, file_key(name))
    texts.insert(place, label)
    return _with_options(item, texts)


def _is_from_labels(item: Item) -> bool:
    texts = list(item.options.values())
    is_labelled = item.label in texts and (item.dimension == MOVEMENT or item.label in LABELS.get(item.dimension, ()))
    return bool(item.file_name) and is_labelled and item == _with_options(item, texts)


def _seeded_hash(*parts: str) -> bytes:
    """Use a hash to shuffle, since `random` does not promise the same shuffle in every Python."""
    return hashlib.sha256("\0".join([str(SEED), *parts]).encode()).digest()


def _shuffled(texts: Iterable[str], key: str) -> list[str]:
    return sorted(texts, key=lambda text: _seeded_hash(key, text))
