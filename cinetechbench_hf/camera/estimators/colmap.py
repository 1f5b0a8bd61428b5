"""COLMAP's global mapper (GLOMAP), which papers on camera control use to recover a generated video's path."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import require_extra
from ...formats.poses.convert import path_from_array, place_by_numbers
from ...geometry.path import CameraPath
from ...media.video import probe, sample_frames
from .estimator import Estimator

MOST_FRAMES = 64  # a longer clip is sampled evenly
LONGER_SIDE = 1024  # in pixels


def open_colmap() -> Estimator:
    from importlib.metadata import version  # slow to import, as Pillow is

    require_extra("colmap", "pycolmap", purpose="The estimator colmap")
    return Estimator("colmap", f"1 {version('pycolmap')}", _estimate)


def _estimate(video: Path, _threads: int | None) -> CameraPath:
    from PIL import Image

    frames = list(sample_frames(video, min(probe(video).frame_count or MOST_FRAMES, MOST_FRAMES), max_side=LONGER_SIDE))
    times = np.array([frame.time for frame in frames])
    with tempfile.TemporaryDirectory(prefix="cinetechbench-colmap-") as scratch:
        (images := Path(scratch, "images")).mkdir()
        for number, frame in enumerate(frames):
            Image.fromarray(frame.pixels).save(images / f"{number:06d}.bmp")
        poses = _reconstruct(images)
    if len(poses) < 2:  # as for a camera that does not travel
        return CameraPath(np.tile(np.eye(4), (len(frames), 1, 1)), times, tracked=0.0)
    numbers = sorted(poses)
    path = path_from_array(np.array([poses[number] for number in numbers]), str(video))
    placed = place_by_numbers(path, np.array(numbers, float), str(video), np.arange(float(len(frames))))
    return replace(placed, times=times)


def _reconstruct(images: Path) -> dict[int, object]:
    """Give the camera-to-world poses of the largest model, by image number. One thread makes them repeatable."""
    import pycolmap

    pycolmap.logging.minloglevel = pycolmap.logging.Level.FATAL.value
    pycolmap.set_random_seed(0)
    database = images.with_name("database.db")
    pycolmap.extract_features(
        database,
        images,
        camera_mode=pycolmap.CameraMode.SINGLE,
        reader_options=pycolmap.ImageReaderOptions(camera_model="SIMPLE_PINHOLE"),
        extraction_options=pycolmap.FeatureExtractionOptions(num_threads=1),
    )
    pycolmap.match_sequential(
        database,
        matching_options=pycolmap.FeatureMatchingOptions(num_threads=1),
        verification_options=pycolmap.TwoViewGeometryOptions(ransac={"random_seed": 0}),
    )
    options = pycolmap.GlobalPipelineOptions(num_threads=1, random_seed=0)
    models = pycolmap.global_mapping(database, images, images.with_name("sparse"), options).values()
    largest = max(models, key=lambda model: model.num_reg_images(), default=None)
    posed = [image for image in largest.images.values() if image.has_pose] if largest else []
    return {int(Path(image.name).stem): image.cam_from_world().inverse().matrix() for image in posed}
