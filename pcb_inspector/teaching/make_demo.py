"""Draws the demo boards and teaches their recipe:  python -m pcb_inspector.teaching.make_demo"""

import shutil

import cv2

from pcb_inspector.inspection.values import Frame
from pcb_inspector.paths import RESOURCES
from pcb_inspector.store.recipes import save_taught
from pcb_inspector.synthetic.capture import compressed
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.teach import teach

_SEED = 3
_TAUGHT = 5
_REPLAY = "gbggbgbggb"  # good and bad
_PITCH_PX = 14
_MM_PER_PX = 2.54 / (3 * _PITCH_PX)  # through-hole pins stand three trace pitches apart
_JPEG_QUALITY = 90


def main() -> None:
    folder = RESOURCES / "demo"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "boards").mkdir(parents=True)
    good_count = _TAUGHT + _REPLAY.count("g")
    samples = sample_boards(
        _SEED, good=good_count, bad=_REPLAY.count("b"), size=(1400, 900), pitch_px=_PITCH_PX, defects=5
    )
    frames = [Frame(f"drawn board {n + 1}", compressed(samples[n].pixels, _JPEG_QUALITY)) for n in range(_TAUGHT)]
    save_taught(folder / "recipe", teach(frames, quick=True), _MM_PER_PX, who="PCB Inspector")
    queues = {"g": samples[_TAUGHT:good_count], "b": samples[good_count:]}
    for number, letter in enumerate(_REPLAY, 1):
        jpeg = cv2.imencode(".jpg", queues[letter].pop().pixels, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
        (folder / "boards" / f"board_{number:02}.jpg").write_bytes(jpeg.tobytes())


if __name__ == "__main__":
    main()
