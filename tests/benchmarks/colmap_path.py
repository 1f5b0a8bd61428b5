"""The rival in the trajectory benchmarks: python -m tests.benchmarks.colmap_path VIDEO OUT.npz

Takes 48 frames at 640 px, matches them in sequence and runs pycolmap's global mapper. Saves the numbers of the
frames that the largest model holds, and their camera-to-world poses.
"""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pycolmap

from cinetechbench_hf.media.video import sample_frames

FRAMES, SIDE = 48, 640


def reconstruct(video, folder, camera_model):
    images, database = folder / "images", folder / "database.db"
    images.mkdir()
    for frame in sample_frames(video, FRAMES, max_side=SIDE, threads=0):
        cv2.imwrite(str(images / f"{frame.index:06d}.bmp"), frame.pixels[..., ::-1])
    pycolmap.set_random_seed(0)
    reader = pycolmap.ImageReaderOptions(camera_model=camera_model)
    pycolmap.extract_features(database, images, camera_mode=pycolmap.CameraMode.SINGLE, reader_options=reader)
    pycolmap.match_sequential(database)
    models = pycolmap.global_mapping(database, images, folder / "sparse").values()
    largest = max(models, key=lambda model: model.num_reg_images(), default=None)
    posed = [image for image in largest.images.values() if image.has_pose] if largest else []
    return {int(Path(image.name).stem): image.cam_from_world().inverse().matrix() for image in posed}


def main(video, out, camera_model="SIMPLE_RADIAL"):
    pycolmap.logging.minloglevel = 2
    with tempfile.TemporaryDirectory() as folder:
        poses = reconstruct(video, Path(folder), camera_model)
    np.savez(out, frames=sorted(poses), poses=[poses[frame] for frame in sorted(poses)])


if __name__ == "__main__":
    main(*sys.argv[1:])
