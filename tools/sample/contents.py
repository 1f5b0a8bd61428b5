"""What the shipped sample holds, and writing it as a folder in the layout of the benchmark's own files.

File names are numbers in a shuffled order, so that they give no label away.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase

import numpy as np
from PIL import Image

from cinetechbench_hf.benchmark.prompts import CAMERA_DOES, question_prompt
from cinetechbench_hf.feedback import progress
from cinetechbench_hf.formats.files import replacing, write_text
from cinetechbench_hf.formats.poses import write_tum
from cinetechbench_hf.geometry.path import CameraPath
from cinetechbench_hf.media.video import write_video
from cinetechbench_hf.sample.clips import plan_take, render_clip
from cinetechbench_hf.sample.raster import Array
from cinetechbench_hf.taxonomy import AXES, LABELS, MOVEMENT, STILL_DIMENSIONS, axis_of, movement_groups, movement_steps

from .sets import SETS
from .stills import Shot, plan_shot, render_still

TAKES = 2
CLIP_FRAMES, CLIP_SIZE, CLIP_FPS = 36, (480, 270), 18
# Stand-ins for three video generators: how much of each original's movement they make.
RENDERINGS = {"faithful": 0.9, "reversed": -1.0, "frozen": 0.0}


@dataclass(frozen=True)
class Clip:
    movement: str
    seed: int
    options: tuple[str, ...]
    figure_share: float = 0.0  # of a figure who crosses the frame
    amount: float = 1.0
    pitch: float | None = None
    in_demo: bool = False


def _both_ways(*pairs: tuple[str, str]) -> tuple[str, ...]:
    return tuple(f"{movement} Shot" for pair in pairs for movement in pair)


# Each movement is asked beside its reverse and the pair that it is mistaken for, so the options hint at none of them.
_DEPTH = _both_ways(("Dolly In", "Dolly Out"), ("Zoom In", "Zoom Out"))
_SIDEWAYS = _both_ways(("Pan Left", "Pan Right"), ("Trucking Left", "Trucking Right"))
_TURNING = _both_ways(("Tilt Up", "Tilt Down"), ("Rolling Clockwise", "Rolling Counterclockwise"))
_OTHERS = ("Fixed Shot", "Crane Shot", "Tracking Shot", "Tilt Up Shot")


def _combined(seed: int, firsts: tuple[str, str], joiners: tuple[str, ...], seconds: tuple[str, ...]) -> Clip:
    """The first of each list makes the true movement, and the rest the other options."""
    options = tuple(f"{a} Shot{joiner}{b} Shot" for a in firsts for joiner in joiners for b in seconds)
    return Clip(options[0], seed, options)


_CLIPS = (
    Clip("Fixed Shot", 101, _OTHERS, figure_share=0.05),
    Clip("Crane Shot", 102, _OTHERS, pitch=-13),  # keeps the figure in view, whose parallax tells it from a tilt
    Clip("Tracking Shot", 103, _OTHERS),
    Clip("Dolly In Shot", 104, _DEPTH, in_demo=True),
    Clip("Dolly Out Shot", 105, _DEPTH),
    Clip("Zoom In Shot", 106, _DEPTH),
    Clip("Zoom Out Shot", 107, _DEPTH),
    Clip("Pan Left Shot", 108, _SIDEWAYS, in_demo=True),
    Clip("Pan Right Shot", 109, _SIDEWAYS),
    Clip("Trucking Left Shot", 110, _SIDEWAYS),
    Clip("Trucking Right Shot", 111, _SIDEWAYS, in_demo=True),
    Clip("Tilt Up Shot", 112, _TURNING),
    Clip("Tilt Down Shot", 113, _TURNING),
    Clip("Rolling Clockwise Shot", 114, _TURNING, amount=2.0, in_demo=True),
    Clip("Rolling Counterclockwise Shot", 115, _TURNING),
    _combined(116, ("Rolling Clockwise", "Rolling Counterclockwise"), (" with ",), ("Dolly In", "Dolly Out")),
    _combined(117, ("Trucking Right", "Trucking Left"), (" with ",), ("Tilt Up", "Tilt Down")),
    replace(_combined(118, ("Pan Left", "Pan Right"), (", then ", " with "), ("Crane",)), pitch=-13),
    _combined(119, ("Tilt Down", "Tilt Up"), (", then ",), ("Zoom In", "Zoom Out")),
    _combined(120, ("Dolly In", "Dolly Out"), (", then adds ",), ("Trucking Left", "Trucking Right")),
)


def sample_stills() -> dict[str, Shot]:
    shots = [
        plan_shot(dimension, label, take)
        for dimension in STILL_DIMENSIONS
        for label in LABELS[dimension]
        for take in range(TAKES)
    ]
    order = np.random.default_rng(1).permutation(len(shots))
    return {f"still_{number:02}.jpg": shots[index] for number, index in enumerate(order, 1)}


def is_described(shot: Shot) -> bool:
    """One still of each label has a reference description, as only some of the benchmark's have."""
    return LABELS[shot.dimension].index(shot.label) % TAKES == shot.take


def sample_clips() -> dict[str, Clip]:
    """Give the clips, their options shuffled so that each letter is right equally often."""
    rng = np.random.default_rng(2)
    places = rng.permutation(len(_CLIPS)) % 4
    clips = {}
    for number, (index, place) in enumerate(zip(rng.permutation(len(_CLIPS)), places, strict=True), 1):
        clip = _CLIPS[index]
        options = [str(option) for option in rng.permutation(clip.options) if option != clip.movement]
        options.insert(place, clip.movement)
        clips[f"clip_{number:02}.mp4"] = replace(clip, options=tuple(options))
    return clips


_SAYS = {
    "Extreme Close-Up": "The extreme close-up fills the picture with one small detail.",
    "Close-Up": "The close-up gives the whole picture to the face.",
    "Medium Close-Up": "The medium close-up shows the figure from the chest up.",
    "Medium Shot": "The medium shot shows the figure from the waist up.",
    "Medium Long Shot": "The medium long shot shows the figure from the knees up.",
    "Long Shot": "The long shot shows the figure from head to foot.",
    "Extreme Long Shot": "The extreme long shot leaves the figure small in its surroundings.",
    "High Angle Shot": "The camera looks down from a high angle, which makes the figure seem exposed.",
    "Low Angle Shot": "The camera looks up from a low angle, which lends the figure authority.",
    "Bird's Eye View": "A bird's eye view lays the ground out like a map.",
    "Worm's Eye View": "A worm's eye view makes the figure tower against the sky.",
    "Diagonal Angle": "The figure is seen at a diagonal angle, half turned from us.",
    "Profile Shot": "The figure is seen in profile, looking past us.",
    "Back Shot": "The figure is seen from behind, so that we share the view.",
    "Symmetrical": "The composition is symmetrical, each half mirroring the other.",
    "Central": "A central composition puts the subject in the middle of the picture.",
    "Diagonal": "A Dutch tilt gives a diagonal composition and throws the street off balance.",
    "Rule of Thirds": "The composition follows the rule of thirds and leaves open space on one side.",
    "Framing": "The opening forms a frame within the frame.",
    "Curved Line": "The composition is built on the curved line of the lane.",
    "Horizontal": "The composition is horizontal, in level bands of sand, sea and sky.",
    "Red": "The palette is dominated by red.",
    "Yellow": "The palette is dominated by yellow.",
    "Blue": "The palette is dominated by blue.",
    "Green": "The palette is dominated by green.",
    "Purple": "The palette is dominated by purple.",
    "Black and White": "The picture is in black and white.",
    "High Key": "High key lighting leaves almost no shadow.",
    "Low Key": "Low key lighting leaves most of the picture in darkness.",
    "Hard Light": "Hard light throws a crisp shadow on the wall.",
    "Soft Light": "Soft light wraps gently round the face.",
    "Back Light": "Back light from the setting sun outlines the figure.",
    "Side Light": "Side light leaves half of the face in shadow.",
    "Top Light": "Top light catches the hair and shoulders and hides the eyes.",
    "Standard Lens": "A standard lens keeps the perspective natural.",
    "Medium Focal Length": "A medium focal length lifts the subject from a softened background.",
    "Telephoto Lens": "A telephoto lens flattens the street and blurs it.",
    "Fisheye Lens": "A fisheye lens bends the houses round the figure.",
    "Macro Lens": "A macro lens makes the insect larger than life.",
}
_MOODS = {
    "tense": ("Red", "Diagonal", "Hard Light", "Side Light"),
    "secretive": ("Low Key", "Top Light", "Framing", "Purple"),
    "lonely": ("Extreme Long Shot", "Bird's Eye View", "High Angle Shot", "Blue", "Horizontal"),
    "cheerful": ("High Key", "Yellow", "Fisheye Lens"),
    "wistful": ("Back Light", "Black and White", "Back Shot"),
    "intimate": ("Extreme Close-Up", "Close-Up", "Macro Lens"),
}
_CAMERA_DOES = {label: words.partition(",")[0] for label, words in CAMERA_DOES.items()} | {
    "Fixed Shot": "stays fixed",
    "Crane Shot": "cranes {way}",
    "Tracking Shot": "follows the figure in a tracking shot",
}
_JOINS = {"": "", "with": " while it ", "then": ", then ", "then adds": ", then as it goes on it also "}


def _question(dimension: str, label: str, options: Sequence[str]) -> tuple[str, str]:
    """Give the prompt and the right letter."""
    return question_prompt(dimension, label, options), ascii_uppercase[options.index(label)]


def still_description(shot: Shot) -> str:
    subject = "A ladybird rests" if shot.place == "leaf" else f"{shot.costume.words.capitalize()} stands"
    mood = next((mood for mood, labels in _MOODS.items() if shot.label in labels), "calm")
    craft = " ".join(_SAYS[label] for label in shot.labels.values())
    return f"{subject} {SETS[shot.place][1]}.\n\nThe mood is {mood}.\n\n{craft}"


def clip_description(clip: Clip) -> str:
    start, end = plan_take(clip.movement, clip.seed, np.array([0.0, 1.0])).poses[:, 2, 3]
    does = "".join(_JOINS[joiner] + _CAMERA_DOES[label] for joiner, label in movement_steps(clip.movement) or [])
    walking = clip.figure_share or clip.movement == "Tracking Shot"
    return (
        f"A figure in a patchwork coat {'walks' if walking else 'stands'} among crates in a paved town square.\n\n"
        f"The mood is {'unsettled' if 'Rolling' in clip.movement else 'calm'}.\n\n"
        f"The camera {does.format(way='up' if end > start else 'down')}."
    )


def write_annotations(folder: Path) -> None:
    stills, clips = sample_stills(), sample_clips()
    questions, descriptions = [], []
    for name, shot in stills.items():
        axis = axis_of(shot.dimension, shot.label)  # Angle and Lighting are asked one axis at a time
        options = AXES[shot.dimension][axis] if axis else LABELS[shot.dimension]
        prompt, answer = _question(shot.dimension, shot.label, options)
        kind = chr(ord("A") + LABELS[shot.dimension].index(shot.label))  # counts on across axes, unlike the answer
        row = {"Image_name": name, "URL": "", "Category": shot.dimension, "Type": kind, "Annotation": shot.label}
        questions.append({**row, "QA": {"Prompt": prompt, "Answer": answer}})
        if is_described(shot):
            descriptions.append({**row, "description": still_description(shot)})
    _write_json(folder / "image_annotation.json", questions)
    _write_json(folder / "image_description_annotation.json", descriptions)
    for dimension in STILL_DIMENSIONS:
        labels = [
            json.dumps({"file_id": name, "annotation": shot.labels[dimension], "task": dimension})
            for name, shot in stills.items()
            if is_described(shot) and dimension in shot.labels
        ]
        write_text(folder / "anno" / f"{dimension}.jsonl", "\n".join([*labels, ""]))
    _write_json(folder / "video_annotation.json", [_clip_row(*pair) for pair in enumerate(clips.items(), 1)])
    described = {name: {"Type": clip.movement, "Description": clip_description(clip)} for name, clip in clips.items()}
    _write_json(folder / "video_description.json", described)


def write_stills(folder: Path) -> None:
    for name, shot in progress("Stills", None, "still", iterable=sample_stills().items()):
        with replacing(folder / "images" / name) as file:
            Image.fromarray(render_still(shot)).save(file, quality=80, optimize=True, progressive=True)


def write_clips(folder: Path) -> None:
    for name, clip in progress("Clips", None, "clip", iterable=sample_clips().items()):
        frames, path = film(clip)
        write_video(folder / "clips" / name, frames, CLIP_FPS, crf=27, preset="slower")
        write_tum((folder / "poses" / name).with_suffix(".tum"), path)
        for kind, share in RENDERINGS.items() if clip.in_demo else ():
            write_video(folder / "generated" / kind / name, film(clip, share)[0], CLIP_FPS, crf=28, preset="slower")


def film(clip: Clip, share: float = 1.0) -> tuple[list[Array], CameraPath]:
    return render_clip(
        clip.movement,
        clip.seed,
        frames=CLIP_FRAMES,
        size=CLIP_SIZE,
        fps=CLIP_FPS,
        moving_figure=clip.figure_share,
        amount=clip.amount * share,
        pitch=clip.pitch,
    )


def _clip_row(number: int, named: tuple[str, Clip]) -> dict[str, object]:
    name, clip = named
    prompt, answer = _question(MOVEMENT, clip.movement, clip.options)
    return {
        "id": number,
        "movie_id": f"{number:03}",
        "video_name": name,
        "link": "",
        "start_frame": "00:00:00",
        "end_frame": "00:{:02}:{:02}".format(*divmod(CLIP_FRAMES, CLIP_FPS)),
        "type": clip.movement,
        "classification": "Combinational" if "combined" in movement_groups(clip.movement) else "Single",
        "QA": {"prompt": prompt, "answer": answer},
    }


def _write_json(file: Path, content: object) -> None:
    write_text(file, json.dumps(content, indent=1) + "\n")
