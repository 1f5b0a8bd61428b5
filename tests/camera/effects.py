"""Sudden changes within a shot, which are no cuts."""

import cv2
import numpy as np


def flashed(frames, number):
    """Light one to four frames in the middle, from a bright flash to sheer white."""
    lit = range(len(frames) // 2, len(frames) // 2 + 1 + number % 4)
    gain, lift = ((1.5, 60), (2.5, 120), (0, 255))[number % 3]
    return [
        cv2.convertScaleAbs(frame, alpha=gain, beta=lift) if at in lit else frame for at, frame in enumerate(frames)
    ]


def whipped(frames, number):
    """Swing across most of a frame's width in four to nine blurred frames."""
    height, width = frames[0].shape[:2]
    steps = np.zeros(len(frames) + 9)
    swing = np.hanning(6 + number % 6)[1:-1]
    steps[len(frames) // 3 :][: len(swing)] = swing / swing.sum() * 0.55 * width
    swung = []
    for frame, step, left in zip(frames, steps, np.cumsum(steps).astype(int), strict=False):
        blurred = cv2.blur(frame, (1 + int(step / 2), 1))
        swung.append(cv2.resize(blurred[height // 4 : -height // 4, left : left + int(0.45 * width)], (width, height)))
    return swung
