"""The inputs of the speed benchmark. Each function fills a folder for `times` the usual size of its job."""

import json
import os
import random
import re
import shutil
from itertools import cycle, islice

import av
import numpy as np
from PIL import Image

from cinetechbench_hf import limits, score_qa
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.media.video import read_frames, write_video
from cinetechbench_hf.reporting.board import Entry, Reply
from cinetechbench_hf.signature import Signature
from tests.benchmarks.reels import DATA, fitted
from tests.made_up import prompt, write_json, write_lines, write_replies
from tests.scoring.captions.published import MODELS, published

FPS = 24
SCALES = ["Extreme Close-Up", "Close-Up", "Medium Close-Up", "Medium Shot", "Long Shot", "Extreme Long Shot"]
REPLY_FORMS = (
    "{letter}",
    "{reasoning}\n\nTherefore, the answer is {letter}.",
    "{letter}. {text}\n\n{reasoning}",
    "{reasoning}\n\nSo this is {text}.",
    "<think>{reasoning}</think>\n<answer>{letter}</answer>",
)


def nothing(folder, times):
    pass


def _write_questions(folder, count, chance):
    offered = {f"q{number}.jpg": chance.sample(SCALES, 4) for number in range(count)}
    rows = []
    for name, options in offered.items():
        right = chance.randrange(4)
        question = {"Prompt": prompt(options), "Answer": "ABCD"[right]}
        rows.append({"Image_name": name, "Category": "Scale", "Annotation": options[right], "QA": question})
    write_json(folder / "data" / "image_annotation.json", rows)
    return offered


def answers(folder, times):
    """720 questions. Two models' replies take the usual forms, around a real model's reasoning."""
    chance = random.Random(times)
    rows = map(json.loads, (DATA / "qa" / "replies_Qwen2.5-VL-7B.jsonl").read_text(encoding="utf-8").splitlines())
    thoughts = [found[1] for row in rows if (found := re.match(r"<think>([^<]*(?:shot|close-up)[^<]*)", row["reply"]))]
    offered = _write_questions(folder, 720 * times, chance)
    for model in "ab":
        replies = {}
        for (name, options), form in zip(offered.items(), cycle(REPLY_FORMS)):
            letter, text = chance.choice(list(zip("ABCD", options, strict=True)))
            replies[name] = form.format(letter=letter, text=text, reasoning="\n\n".join(chance.sample(thoughts, 3)))
        write_replies(folder / f"{model}.jsonl", replies)


def results(folder, times):
    answers(folder, times)
    for model in "ab":
        score_qa(folder / f"{model}.jsonl", folder / "data", name=model).save(folder / f"{model}.json")


def descriptions(folder, times):
    """100 stills. Each text draws its sentences from what the four published models wrote about one still."""
    chance, texts = random.Random(times), [published(DATA, model) for model in MODELS]
    ids, _, references = texts[0]
    rows, replies = [], {}
    for copy in range(times):
        for number, name in enumerate(ids):
            sentences = [each for _, own, _ in texts for each in own[number].split(". ")]
            replies[f"{copy}{name}"] = ". ".join(chance.sample(sentences, len(sentences) // len(MODELS)))
            reference = references[number].split(". ")
            rows.append(
                {"Image_name": f"{copy}{name}", "description": ". ".join(chance.sample(reference, len(reference)))}
            )
    write_json(folder / "data" / "image_description_annotation.json", rows)
    for file in (DATA / "upstream" / "anno").glob("*.jsonl"):
        labels = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
        copies = [row | {"file_id": f"{copy}{row['file_id']}"} for copy in range(times) for row in labels]
        write_lines(folder / "data" / "anno" / file.name, copies)
    write_replies(folder / "a.jsonl", replies)


def poses(folder, times):
    """128 pairs of paths, of 120 poses each."""
    chance = np.random.default_rng(times)
    for side in ("generated", "original"):
        (folder / side).mkdir()
        for clip in range(128 * times):
            steps = np.arange(120)[:, None]
            turn = steps * chance.normal(0, 0.001, 3)
            quaternions = np.hstack([turn, np.sqrt(1 - (turn**2).sum(axis=1, keepdims=True))])
            np.savetxt(
                folder / side / f"{clip}.tum", np.hstack([steps, steps * chance.normal(0, 0.01, 3), quaternions])
            )


def _film_clips():
    return sorted(DATA.glob("clips/*/*.mp4"))


def _there_and_back(clip, size, count):
    read = islice(read_frames(clip, max_side=size[0]), count)
    frames = [fitted(frame.pixels, size, bars=False) for frame in read]
    return islice(cycle(frames + frames[-2:0:-1]), count)


def _remux(video, out, *, repeats=1):
    """Copy a video without decoding it. The copy has a title of its own, so it is not found in the cache."""
    with av.open(video) as source, av.open(out, "w") as target:
        target.metadata["title"] = str(out)
        stream = target.add_stream_from_template(source.streams.video[0])
        for number in range(repeats):
            source.seek(0)
            for packet in (each for each in source.demux(video=0) if each.size):
                later = number * source.streams.video[0].duration
                packet.pts, packet.dts, packet.stream = packet.pts + later, packet.dts + later, stream
                target.mux(packet)


def video_pairs(folder, times):
    """Two pairs of film clips, as five seconds of 832×480."""
    clips = _film_clips()[: 4 * times]
    for number, clip in enumerate(clips):
        write_video(folder / f"{number}.mp4", _there_and_back(clip, (832, 480), 5 * FPS), FPS, crf=20)
    numbers = cycle(range(len(clips)))
    for side in ("generated", "original"):
        (folder / side).mkdir()
        for pair in range(2 * times):
            _remux(folder / f"{next(numbers)}.mp4", folder / side / f"{pair}.mp4")


def frames(folder, times):
    """Two clips of 49 frames at 832×480. Each starts at another frame, so none is found in the cache."""
    for number, clip in zip(range(2 * times), cycle(_film_clips())):
        first = number // len(_film_clips())
        np.save(folder / f"{number}.npy", np.stack(list(_there_and_back(clip, (832, 480), first + 49))[first:]))


def shot(folder, times):
    """One film clip, as five seconds of 720p."""
    clip = next(DATA.glob("clips/extra/kling*"))
    write_video(folder / "video.mp4", _there_and_back(clip, (1280, 720), 5 * FPS * times), FPS, crf=20)


def film(folder, times):
    """Thirty seconds of 720p, joined from film clips."""
    pictures = (
        fitted(frame.pixels, (1280, 720), bars=True)
        for clip in _film_clips()
        for frame in islice(read_frames(clip, max_side=1280), 90)
    )
    write_video(folder / "reel.mp4", islice(pictures, 30 * FPS), FPS, crf=20)
    _remux(folder / "reel.mp4", folder / "video.mp4", repeats=times)


def items_to_ask(folder, times):
    """600 questions and 100 descriptions, each with a 1920×1080 JPEG of about 260 kB, like a film still."""
    names = list(_write_questions(folder, 600 * times, random.Random(times)))
    labels = [{"file_id": name, "annotation": "Long Shot"} for name in names[: 100 * times]]
    write_lines(folder / "data" / "anno" / "Scale.jsonl", labels)
    noise = np.random.default_rng(0).integers(0, 256, (68, 120, 3), dtype=np.uint8)
    Image.fromarray(noise).resize((1920, 1080), Image.Resampling.BICUBIC).save(folder / "still.jpg", quality=70)
    (folder / "data" / "images").mkdir()
    for name in names:
        os.link(folder / "still.jpg", folder / "data" / "images" / name)


def board(folder, times):
    """20 entries that answer the sample's questions about stills."""
    source, chance = open_source("sample"), random.Random(times)
    signature = Signature.of("qa", "standard", source.stamp(["image_qa"]), configs="image_qa")
    for number in range(20 * times):
        replies = [
            Reply(item.id, f"The answer is {chance.choice([*item.options])}.") for item in source.items("image_qa")
        ]
        entry = Entry(format_version=1, model=f"model {number}", signature=str(signature), replies=replies)
        (folder / "board" / entry.file).parent.mkdir(parents=True, exist_ok=True)
        (folder / "board" / entry.file).write_bytes(entry.to_bytes())


def too_many_rows(folder, times):
    (folder / "a.jsonl").write_text('{"id": "a", "prediction": "B"}\n' * (times * limits.MAX_ROWS + 1))


def prepared(write, root, times):
    """Give the folder of one job's inputs, which are written only once."""
    folder = root / f"{write.__name__}-{times}"
    if not (folder / ".whole").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        write(folder, times)
        (folder / ".whole").touch()
    return folder
