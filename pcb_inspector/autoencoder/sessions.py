"""ONNX Runtime sessions. Any number of threads may run one at once."""

import os
from functools import lru_cache
from typing import Literal

from pcb_inspector.errors import DeviceError
from pcb_inspector.inspection.values import Floats

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
import onnxruntime

Device = Literal["auto", "cpu", "cuda"]


def run(network: onnxruntime.InferenceSession, batch: Floats) -> Floats:
    output: Floats = network.run(None, {"input": batch})[0]
    return output


@lru_cache(maxsize=4)
def session(model: bytes, device: Device) -> onnxruntime.InferenceSession:
    cuda = "CUDAExecutionProvider"
    wants_cuda = device != "cpu" and cuda in onnxruntime.get_available_providers()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # failures reach the user as exceptions
    providers = [cuda] * wants_cuda + ["CPUExecutionProvider"]
    try:
        # A fallback announces itself on standard output, and from the CPU there is nothing to fall back to.
        opened = onnxruntime.InferenceSession(model, options, providers, enable_fallback=wants_cuda)
    except Exception as error:  # the library's errors share no narrower base
        raise DeviceError(f"the model cannot be loaded: {error}") from error
    if device == "cuda" and cuda not in opened.get_providers():
        raise DeviceError("CUDA is not available: it needs an NVIDIA GPU, and onnxruntime-gpu in place of onnxruntime")
    return opened
