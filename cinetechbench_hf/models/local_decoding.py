"""How a local model chooses its tokens: sampling, keeping to a Form, and the likeliest tokens at each step."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import permutations
from typing import Any

from .messages import LIKELIEST_TOKENS, Form, Token

_QUOTED = re.compile(r'"[^"]*"')


def sampling(temperature: float | None, checkpoint: Any) -> dict[str, Any]:
    if temperature is None:
        return {}
    if temperature == 0:
        return {"do_sample": False}
    # Some checkpoints get greedy decoding from top_k 1 or a tiny top_p, which would cancel any temperature.
    is_greedy = checkpoint.top_k == 1 or (checkpoint.top_p is not None and checkpoint.top_p <= 0.1)
    return {"do_sample": True, "temperature": float(temperature)} | ({"top_k": 0, "top_p": 1.0} if is_greedy else {})


class FormGuide:
    """Keeps a reply to a Form, token by token, as an endpoint's structured output does."""

    def __init__(self, tokenizer: Any, end_token: int) -> None:
        self._tokenizer, self._end = tokenizer, end_token
        self._spellings: dict[tuple[Form, tuple[str, ...]], list[list[int]]] = {}

    def allowed(self, form: Form, written: Sequence[int]) -> list[int]:
        """Give the tokens that may follow those already written."""
        so_far = list(written)
        chosen = tuple(json.loads(word) for word in _QUOTED.findall(self._tokenizer.decode(so_far))[1:])
        following = {
            tokens[len(so_far)]
            for tokens in self._endings(form, chosen if form.many else ())
            if len(tokens) > len(so_far) and tokens[: len(so_far)] == so_far
        }
        return sorted(following) or [self._end]

    def _endings(self, form: Form, chosen: tuple[str, ...]) -> list[list[int]]:
        if (form, chosen) not in self._spellings:
            rest = [choice for choice in form.choices if choice not in chosen]
            # Look two choices ahead: one token may both close a choice and decide whether another follows.
            lists = [
                (*chosen, *more) for count in ((0, 1, 2) if form.many else (1,)) for more in permutations(rest, count)
            ]
            texts = [form.render(choices) for choices in lists if choices]
            spelt = self._tokenizer(texts, add_special_tokens=False)["input_ids"]
            self._spellings[form, chosen] = [[*tokens, self._end] for tokens in spelt]
        return self._spellings[form, chosen]


@contextmanager
def recording(model: Any, wanted: bool) -> Iterator[list[Any]]:
    """Keep each step's top log-probabilities, before any temperature or penalty. Whole ones would take gigabytes."""
    steps: list[Any] = []

    def record(module: Any, inputs: Any, output: Any) -> None:
        steps.append(output.logits[:, -1].float().log_softmax(dim=-1).topk(LIKELIEST_TOKENS))

    with model.register_forward_hook(record) if wanted else nullcontext():
        yield steps


def tokens_of(steps: Sequence[Any], row: int, written: Sequence[int], tokenizer: Any) -> tuple[Token, ...]:
    return tuple(
        Token(
            tokenizer.decode([token]),
            {
                # Decoding drops a leading space in some vocabularies, and would make two tokens one.
                tokenizer.convert_ids_to_tokens(rival) or "": value
                for rival, value in zip(step.indices[row].tolist(), step.values[row].tolist(), strict=True)
            },
        )
        for token, step in zip(written, steps, strict=False)
    )
