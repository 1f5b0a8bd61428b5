"""Made-up camera paths, and writers for each pose format that share no code with the readers."""

import numpy as np
from scipy.spatial.transform import Rotation


def smooth_poses(seed, count=20, progress=None):
    """The same seed gives the same motion at any number of poses."""
    random = np.random.default_rng(seed)
    progress = np.linspace(0, 1, count) if progress is None else np.asarray(progress)
    powers = np.column_stack([progress, progress**2])
    poses = np.tile(np.eye(4), (len(progress), 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(powers @ random.uniform(-0.7, 0.7, (2, 3))).as_matrix()
    poses[:, :3, 3] = powers @ random.uniform(-1, 1, (2, 3))
    return poses


def world_frame(seed):
    random = np.random.default_rng(seed)
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = Rotation.from_quat(random.normal(size=4)).as_matrix(), random.normal(0, 10, 3)
    return frame


def as_text(rows):
    return "".join(" ".join(repr(float(number)) for number in row) + "\n" for row in rows)


def quaternion_rows(poses, signs=1, *, scalar_first=False):
    quaternions = Rotation.from_matrix(poses[:, :3, :3]).as_quat(scalar_first=scalar_first)
    return np.column_stack([np.arange(len(poses)), poses[:, :3, 3], quaternions * np.reshape(signs, (-1, 1))])


def write_poses(folder, name, kind, poses, signs=1):
    """Write camera-to-world poses as `kind` would, and give the file."""
    count, inverse = len(poses), np.linalg.inv(poses)
    suffix = {"tum": ".tum", "npy": "_c2w.npy", "kitti": ".kitti", "monst3r": "/pred_traj.txt"}.get(kind, ".txt")
    file = folder / (name + (".npz" if kind in ("cam_c2w", "data", "extrinsics") else suffix))
    file.parent.mkdir(parents=True, exist_ok=True)
    if kind in ("tum", "monst3r"):
        file.write_text(as_text(quaternion_rows(poses, signs, scalar_first=kind == "monst3r")))
    elif kind == "kitti":
        file.write_text(as_text(poses[:, :3].reshape(count, 12)))
    elif kind == "realestate10k":
        rows = [[1e6 + 33367 * row, 0.5, 0.9, 0.5, 0.5, 0, 0, *inverse[row, :3].ravel()] for row in range(count)]
        file.write_text("https://www.example.com/watch?v=1\n" + as_text(rows))
    elif kind == "colmap":
        rows = quaternion_rows(inverse, signs, scalar_first=True)[:, [4, 5, 6, 7, 1, 2, 3]]
        images = [
            f"{count - row} {as_text([rows[row]]).strip()} 1 my frame {row}.png\n" + "1.5 2.5 -1 " * (row % 5) + "\n"
            for row in reversed(range(count))
        ]
        file.write_text("".join(images))
    elif kind == "npy":
        np.save(file, poses)
    elif kind == "data":
        np.savez(file, data=poses, inds=np.arange(count))
    else:
        np.savez(file, **{kind: inverse[:, :3] if kind == "extrinsics" else poses})
    return file


KINDS = ("tum", "monst3r", "kitti", "realestate10k", "colmap", "npy", "cam_c2w", "data", "extrinsics")
