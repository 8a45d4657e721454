"""Arrays of numbers from .npy and .npz files. Nothing is unpickled."""

import io
import math

import numpy as np

from pcb_inspector.inspection.values import Floats
from pcb_inspector.reading.files import named
from pcb_inspector.reading.zips import read_members


def array_in(content: bytes) -> Floats:
    """Raises ValueError unless it holds finite numbers, as many as its header says."""
    file = io.BytesIO(content)
    try:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    except Exception as error:  # the header is Python source, and its parsers raise many types
        raise ValueError("it is not an array") from error
    if dtype.kind not in "bfiu" or not dtype.isnative:
        raise ValueError(f"it holds {dtype}, not plain numbers")
    if math.prod(shape) * dtype.itemsize != len(content) - file.tell() or max(shape, default=0) > len(content):
        raise ValueError("it claims a size that it does not have")  # numpy would allocate that before reading
    file.seek(0)
    array = np.lib.format.read_array(file, allow_pickle=False)
    if not np.isfinite(array).all():
        raise ValueError("it is not a number in places")
    return array


def arrays_in(content: bytes) -> dict[str, Floats]:
    arrays = {}
    for name, member in read_members(io.BytesIO(content)):
        with named(name):
            arrays[name.removesuffix(".npy")] = array_in(member)
    return arrays
