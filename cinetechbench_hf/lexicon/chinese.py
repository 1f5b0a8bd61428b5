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
    return glossary, re.compile(f"{listed}|(?:(?!{listed})[\u3400-\u9fff])+")


def in_english(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Give the English, and for each of its characters the start and end of what it stands for in the text."""
    text = text.translate(_SIMPLIFIED).translate(_MARKS)
    pieces, origins = list(text), [[(place, place + 1)] for place in range(len(text))]
    if not text.isascii():
        glossary, pattern = _glossary()
        for word in reversed(list(pattern.finditer(text))):
            english = f" {glossary.get(word[0], 'something')} "
            pieces[word.start() : word.end()] = [english]
            origins[word.start() : word.end()] = [[word.span()] * len(english)]
    return "".join(pieces), [origin for own in origins for origin in own]
