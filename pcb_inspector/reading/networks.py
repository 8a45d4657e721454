"""Checks an ONNX file before it is run. ONNX is a language: it could loop, read other files or fill the memory."""

import math
from functools import cache
from typing import TYPE_CHECKING

from pcb_inspector.paths import MODELS
from pcb_inspector.reading.files import MB

if TYPE_CHECKING:
    import onnx

LARGEST_MODEL_BYTES = 200 * MB
_MOST_LAYERS = 2000
_TRIAL_SIDE_PX = 1024  # about a tile
# For each pixel of the trial. The paper's network, by far the largest of ours, needs 440 and 81,000.
_MOST_VALUES, _MOST_STEPS = 2000, 250_000
# The work of each follows from the sizes of its output and its weights.
_WEIGHTED = {"Conv", "ConvInteger", "ConvTranspose", "QLinearConv", "Gemm", "MatMul"}
_PLAIN = {
    *("Abs", "Add", "Clip", "Div", "Exp", "Log", "Max", "Min", "Mul", "Neg", "Sqrt", "Sub"),
    *("BatchNormalization", "HardSigmoid", "HardSwish", "LeakyRelu", "PRelu", "Relu", "Sigmoid", "Softplus", "Tanh"),
    *("AveragePool", "MaxPool", "DepthToSpace", "SpaceToDepth", "Resize", "Pad"),
    *("Cast", "Constant", "DequantizeLinear", "Identity", "QuantizeLinear"),
    *("Concat", "Flatten", "Gather", "Reshape", "Shape", "Slice", "Split", "Squeeze", "Transpose", "Unsqueeze"),
}
_GRAPH, _PRODUCER_VERSION, _INITIALIZER, _NAME, _RAW_DATA = 7, 3, 5, 8, 9  # field numbers in onnx.proto


def check_network(content: bytes) -> None:
    """Raises ValueError unless it is plain layers of a sane size, with their weights inside."""
    try:
        # The usual case, which spares the first verdict the half second that `onnx` takes to load.
        if _without_weights(content) in _shipped_without_weights():
            return
        import onnx

        model = onnx.load_model_from_string(content)
    except Exception as error:  # protobuf's own, which onnx does not export
        raise ValueError("it is not a model") from error
    _check_layers(model)
    _check_cost(model)


def _check_layers(model: "onnx.ModelProto") -> None:
    graph = model.graph
    if not 0 < len(graph.node) <= _MOST_LAYERS or len(graph.input) != 1:
        raise ValueError(f"it is not a model of one input and up to {_MOST_LAYERS:,} layers")
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    tensors = [*graph.initializer, *(tensor for each in attributes for tensor in (each.t, *each.tensors))]
    strange = [f"{node.op_type!r}" for node in graph.node if node.domain or node.op_type not in _WEIGHTED | _PLAIN]
    if model.functions or any(each.HasField("g") or each.graphs for each in attributes):
        strange.append("a nested graph")
    if graph.sparse_initializer or any(each.HasField("sparse_tensor") for each in attributes):
        strange.append("sparse weights")
    if any(tensor.external_data or tensor.data_location for tensor in tensors):
        strange.append("weights in another file")
    if strange:
        raise ValueError(f"it is more than plain layers and their weights: it has {strange[0]}")


def _check_cost(model: "onnx.ModelProto") -> None:
    """Works out the size of every layer's output for one input, without running any."""
    shapes = _trial_shapes(model)
    values = steps = 0
    for node in model.graph.node:
        if not all(name in shapes for name in (*node.input, *node.output) if name):
            raise ValueError(f"its layers do not fit together: the size of {node.op_type!r} is unknown")
        inputs, outputs = ([shapes[name] for name in names if name] for names in (node.input, node.output))
        size = sum(map(math.prod, outputs))
        reach = [abs(math.prod(each.ints)) for each in node.attribute if each.name == "kernel_shape"]
        if node.op_type in _WEIGHTED:
            reach += [math.prod(shape[1:]) for shape in inputs[1:]]
            reach += [max(inputs[0], default=1)] * ("Conv" not in node.op_type)
        values, steps = values + size, steps + size * max(reach, default=1)
    if values > _MOST_VALUES * _TRIAL_SIDE_PX**2 or steps > _MOST_STEPS * _TRIAL_SIDE_PX**2:
        raise ValueError("it would need several times the memory or time of the largest network that is supported")


def _trial_shapes(model: "onnx.ModelProto") -> dict[str, list[int]]:
    import onnx

    graph = model.graph
    del graph.value_info[:], graph.output[:]  # what the file says of its own sizes counts for nothing
    for number, side in enumerate(graph.input[0].type.tensor_type.shape.dim):
        side.dim_value = side.dim_value or (_TRIAL_SIDE_PX if number else 1)
    try:
        graph = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True, data_prop=True).graph
    except Exception as error:  # the library's errors share no narrower base
        raise ValueError(f"its layers do not fit together: {str(error).splitlines()[0]}") from error
    shapes = {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    for value in (*graph.input, *graph.value_info):
        if (tensor := value.type.tensor_type).HasField("shape"):
            shapes[value.name] = [side.dim_value if side.HasField("dim_value") else -1 for side in tensor.shape.dim]
    return {name: shape for name, shape in shapes.items() if min(shape, default=0) >= 0}


@cache
def _shipped_without_weights() -> list[object]:
    return [_without_weights(path.read_bytes()) for path in MODELS.glob("*.onnx")]


def _without_weights(model: bytes) -> object:
    """Equal for a network and one that was trained on from it."""

    def tensor(content: bytes) -> object:
        fields = _fields(content)
        learned = any(number == _NAME and value.endswith((b".weight", b".bias")) for number, value in fields)
        return [(number, len(value) if learned and number == _RAW_DATA else value) for number, value in fields]

    def graph(content: bytes) -> object:
        return [(number, tensor(value) if number == _INITIALIZER else value) for number, value in _fields(content)]

    fields = (field for field in _fields(model) if field[0] != _PRODUCER_VERSION)
    return [(number, graph(value) if number == _GRAPH else value) for number, value in fields]


def _fields(message: bytes) -> list[tuple[int, bytes]]:
    """A protobuf message's fields, read without its schema."""
    from google.protobuf import empty_pb2, unknown_fields  # type: ignore[import-untyped]

    fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return [(field.field_number, field.data) for field in fields]
