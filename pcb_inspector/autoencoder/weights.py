"""Moves networks between torch and ONNX, the one form in which weights are stored. Nothing is unpickled."""

import io
import warnings
from typing import TypeVar

import onnx
import torch
from onnx import numpy_helper
from torch import nn

from pcb_inspector.autoencoder.close_ups import CLOSE_UP_PX
from pcb_inspector.autoencoder.networks import Layer

Network = TypeVar("Network", bound=nn.Module)


def folded(network: Network) -> Network:
    for layer in [module for module in network.modules() if isinstance(module, Layer)]:
        layer.fold()
    return network


def to_onnx(network: nn.Module) -> bytes:
    """Folds the network, and exports it for any batch and picture size with its weights under their torch names."""
    file = io.BytesIO()
    channels = next(network.parameters()).shape[1]
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but takes a tenth of a second where its successor takes several.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            folded(network).eval().cpu(),
            (torch.zeros(1, channels, CLOSE_UP_PX, CLOSE_UP_PX),),
            file,  # type: ignore[arg-type]
            input_names=["input"],
            output_names=["output"],
            dynamic_axes={"input": {0: "batch", 2: "height", 3: "width"}},
            dynamo=False,
        )
    return file.getvalue()


def from_onnx(network: Network, model: bytes) -> Network:
    """Fills a fresh network with the weights that `to_onnx` stored."""
    stored = onnx.load_model_from_string(model).graph.initializer
    folded(network).load_state_dict({tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in stored})
    return network
