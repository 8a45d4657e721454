"""Ways to damage a file: byte by byte, and value by value so that it stays well-formed."""

import io
import json
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

NUMBERS = [0, 1, -1, 2, 255, 256, 32_767, 60_000, 65_535, 2**31 - 1, 2**31, 2**32 - 1, 2**63, -(2**63) - 1, 10**30]
FLOATS = [float("nan"), float("inf"), -float("inf"), 1e308, -1e308, 1e-320, 1e9, 0.5]
WORDS = ["", " ", "\0", "\n", "../../up", "%s{0}", "<b>", "²", "٣", "\udc80", "9" * 5000, "a" * 70_000, "'", '"', "1,5"]
TIMES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2026-02-30", "24:00", "1e9"]
VALUES: list[Any] = [*NUMBERS, *FLOATS, *WORDS, *TIMES, None, True, [], {}, [[]], [1, 2, 3], {"a": 1}]


def of_bytes(content: bytes, rng: Random) -> bytes:
    """Mostly near either end, where formats keep their sizes and tables."""
    damaged = bytearray(content)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        near = int(rng.expovariate(1 / 80))
        at = rng.choice([near, len(damaged) - near, rng.randrange(len(damaged) + 1)]) % (len(damaged) or 1)
        width, span = rng.choice([1, 2, 4, 8]), rng.randint(1, 64)
        number = (rng.choice(NUMBERS) % 256**width).to_bytes(width, rng.choice(["big", "little"]))
        length, patch = rng.choice(
            [
                (1, rng.randbytes(1)),
                (1, bytes(byte ^ 1 << rng.randrange(8) for byte in damaged[at : at + 1])),
                (width, number),
                (width, number),
                (span, b""),
                (span, bytes(span)),
                (0, bytes(damaged[at : at + span])),
                (len(damaged), b""),
            ]
        )
        damaged[at : at + length] = patch
    return bytes(damaged)


def of_picture(content: bytes, rng: Random) -> bytes:
    """A PNG's checksums are mended, or the damage would get no further than the first."""
    damaged, at = bytearray(of_bytes(content, rng)), 8
    while content.startswith(b"\x89PNG") and (end := at + 8 + int.from_bytes(damaged[at : at + 4])) + 4 <= len(damaged):
        struct.pack_into(">I", damaged, end, zlib.crc32(damaged[at + 4 : end]))
        at = end + 4
    return bytes(damaged)


def of_words(text: str, rng: Random) -> str:
    words = re.split(r"([\w.]+)", text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        words[rng.randrange(len(words))] = str(rng.choice([rng.choice(VALUES), rng.choice(words)]))
    return "".join(words)


def of_text(text: str, rng: Random) -> bytes:
    encoding = rng.choice(["utf-8"] * 5 + ["utf-8-sig", "utf-16", "utf-16-le"])
    if rng.random() < 0.2:
        return of_bytes(text.encode(encoding), rng)
    return of_words(text, rng).encode(encoding, "surrogatepass")


def of_json(text: str | bytes, rng: Random) -> bytes:
    root = [json.loads(text)]
    holder, key = rng.choice(list(_places(root)))
    if rng.random() < 0.15 and holder is not root:
        del holder[key]
    else:
        holder[key] = rng.choice([*NUMBERS, *FLOATS] if isinstance(holder[key], float) else VALUES)
    return json.dumps(root[0]).encode()


def _places(holder: Any) -> Iterator[tuple[Any, Any]]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)


def of_array(content: bytes, rng: Random) -> bytes:
    array, file = np.load(io.BytesIO(content)), io.BytesIO()
    kind = rng.randrange(4)
    if kind == 0:
        return of_bytes(content, rng)
    if kind == 1:
        shape = tuple(rng.choice(NUMBERS) for _ in range(rng.randrange(4)))
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        return file.getvalue()
    with np.errstate(all="ignore"):
        absurd = np.full(array.shape, rng.choice([0, -1, 1000, *FLOATS])).astype(array.dtype)
        others = [
            array.T,
            array[None],
            array.ravel()[1:],
            array.astype(rng.choice(["f2", ">f4", "i1", "c8", "O", "U2"])),
        ]
    np.save(file, absurd if kind == 2 else rng.choice(others))
    return file.getvalue()


def of_model(content: bytes, rng: Random) -> bytes:
    import onnx

    model = onnx.load_model_from_string(content)
    graph, kind = model.graph, rng.randrange(7)
    node, weights = rng.choice(graph.node), rng.choice(graph.initializer)
    attributes = [each for node in graph.node for each in node.attribute]
    if kind == 0:
        node.op_type = rng.choice(onnx.defs.get_all_schemas()).name
    elif kind == 1 and node.input:
        node.input[rng.randrange(len(node.input))] = rng.choice([*rng.choice(graph.node).output, weights.name, ""])
    elif kind == 2:
        numbers = rng.choice([weights.dims, *(each.ints for each in attributes if each.ints)])
        numbers[rng.randrange(len(numbers))] = rng.choice([n for n in NUMBERS if abs(n) < 2**63])
    elif kind == 3:
        tensor = rng.choice([weights, *(each.t for each in attributes if each.t.raw_data)])
        tensor.raw_data = np.full(len(tensor.raw_data) // 4, rng.choice([0, -1, 300, 1e9, np.nan]), "f4").tobytes()
    elif kind == 4:
        onnx.external_data_helper.set_external_data(weights, "settings.ini")
    elif kind == 5 and model.metadata_props:
        card = model.metadata_props[0].value
        onnx.helper.set_model_props(model, {model.metadata_props[0].key: of_json(card, rng).decode()})  # no seal
    else:
        return of_bytes(content, rng)
    return bytes(model.SerializeToString())


def of_zip(content: bytes, rng: Random) -> bytes:
    if rng.random() < 0.3:
        return of_bytes(content, rng)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name, kind = rng.choice(list(members)), rng.randrange(8)
    if kind == 0:
        del members[name]
    elif kind == 1:
        members[rng.choice(["../", "../../", "..\\", "a/", "./"]) + name] = members.pop(name)
    elif kind == 2:
        members[name] = rng.choice(list(members.values()))
    else:
        members[name] = of_file(name, members[name], rng)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return file.getvalue()


def of_file(name: str, content: bytes, rng: Random) -> bytes:
    ways = {"json": of_json, "npy": of_array, "npz": of_zip, "onnx": of_model, "png": of_picture}
    return ways.get(name.rpartition(".")[2], of_bytes)(content, rng)
