"""Rewrite the Chinese in a prompt word for word as English, by `terms/chinese.txt`, so that one grammar reads both."""

import re
from functools import cache

from .sentences import data_lines

_SIMPLIFIED = str.maketrans(
    "鏡頭搖攝遠進轉動靜環繞隨蹤縮變順時針後緩無運機視畫圍軌橫滾緊側邊從並與續穩傾區",
    "镜头摇摄远进转动静环绕随踪缩变顺时针后缓无运机视画围轨横滚紧侧边从并与续稳倾区",
)
_MARKS = str.maketrans("【】“”「」：、！？", '[]"""":,!?')


@cache
def _glossary() -> tuple[dict[str, str], re.Pattern[str]]:
    entries = (line.split("=") for _, line in data_lines("chinese.txt"))
    glossary = {word: english.strip() for english, words in entries for word in words.split()}
    listed = "|".join(sorted(glossary, key=len, reverse=True))
    return glossary, re.compile(f"({listed}|(?:(?!{listed})[\u3400-\u9fff])+)|.", re.DOTALL)


def in_english(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Give the English, and for each of its characters the start and end of what it stands for in the text."""
    text = text.translate(_SIMPLIFIED).translate(_MARKS)
    if text.isascii():
        return text, [(place, place + 1) for place in range(len(text))]
    glossary, pattern = _glossary()
    pieces, origins = [], []
    for found in pattern.finditer(text):
        pieces.append(f" {glossary.get(found[1], 'something')} " if found[1] else found[0])
        origins += [found.span()] * len(pieces[-1])
    return "".join(pieces), origins
