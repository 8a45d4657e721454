"""pylon's emulated camera. It needs PYLON_CAMEMU=1 in the environment, and opens no socket."""

from pathlib import Path

from pcb_inspector.sources.camera.basler import feature_file
from pcb_inspector.sources.decode import read_image

SERIAL = "0815-0000"
CAMERA = f"emulator:{SERIAL}"


def serve(folder: Path, pixel_format: str = "BGR8Packed") -> None:
    """Whoever opens the camera in the present data folder gets these PNG files, of one size, round and round."""
    height, width = read_image(min(folder.iterdir())).shape[:2]
    features = {"PixelFormat": pixel_format, "Width": width, "Height": height}
    features |= {"TestImageSelector": "Off", "ImageFileMode": "On", "ImageFilename": folder}
    lines = ["# {05D8C294-F295-4dfb-9D01-096BD04049F4}", *(f"{name}\t{value}" for name, value in features.items())]
    (file := feature_file(SERIAL)).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(lines) + "\n")
