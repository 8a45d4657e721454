"""Files that are well-formed, and made to cost time or memory or to pass every board."""

import io
import os
import struct
import zipfile
import zlib
from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest

from pcb_inspector.autoencoder.runtime import open_restorer, shipped_model
from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import Learned
from pcb_inspector.paths import data_folder
from pcb_inspector.reading import networks
from pcb_inspector.reading.pictures import picture_in
from pcb_inspector.reading.zips import read_members
from pcb_inspector.store.archive import import_recipe
from pcb_inspector.store.pin import pin_matches
from pcb_inspector.store.recipes import load_recipe, revise, save_taught
from pcb_inspector.store.settings import load_settings
from pcb_inspector.teaching.report import Taught
from pcb_inspector.training.datasets import Sample
from pcb_inspector.training.labels import read_labels

PIXELS = np.zeros((8, 8, 3), np.uint8)
PNG, JPEG = (cv2.imencode(suffix, PIXELS)[1].tobytes() for suffix in (".png", ".jpg"))
PROGRESSIVE = cv2.imencode(".jpg", PIXELS, [cv2.IMWRITE_JPEG_PROGRESSIVE, 1])[1].tobytes()
SOUND_TAGS = [(256, 8), (257, 8), (258, 8), (262, 1), (273, 8), (279, 64)]


def chunk(name, content):
    return len(content).to_bytes(4) + name + content + zlib.crc32(name + content).to_bytes(4)


def tiff(tags, blocks=0):
    """Each of the `blocks` is one more tag that refers to the same megabyte."""
    table = [struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags]
    table += [struct.pack("<HHII", 40_000 + number, 7, 10**6, 0) for number in range(blocks)]
    return b"II*\0" + struct.pack("<IH", 8, len(table)) + b"".join(table) + bytes(10**6)


def test_the_tiff_that_the_hostile_ones_start_from_is_sound():
    assert picture_in(tiff(SOUND_TAGS), cv2.IMREAD_COLOR).shape == (8, 8, 3)


HUGE_HEADER = chunk(b"IHDR", struct.pack(">II", 30_000, 30_000) + PNG[24:29])
ANIMATION = chunk(b"acTL", struct.pack(">II", 2, 0)) + chunk(b"fcTL", struct.pack(">5I2H2B", 0, 8, 8, 0, 0, 1, 1, 1, 0))
HOSTILE_PICTURES = {
    "two widths": (tiff([(256, 9), *SOUND_TAGS]), "damaged"),
    "huge tiles": (tiff([*SOUND_TAGS[:4], (322, 8192), (323, 8192), (324, 8), (325, 64)]), "damaged"),
    "one block for many tags": (tiff(SOUND_TAGS, 20), "damaged"),
    "two headers": (PNG[:8] + HUGE_HEADER + PNG[8:], "30000 x 30000|damaged"),
    "huge animation": (PNG[:8] + HUGE_HEADER + ANIMATION + PNG[33:], "30000 x 30000"),
    "endless header": (JPEG[:20] + bytes(10**6) + JPEG[20:], "damaged"),
    "endless scans": (
        PROGRESSIVE[:-2] + PROGRESSIVE[PROGRESSIVE.rindex(b"\xff\xda") : -2] * 600 + b"\xff\xd9",
        "scans",
    ),
}


@pytest.mark.parametrize("name", HOSTILE_PICTURES)
def test_a_picture_that_hides_its_cost_is_refused(name):
    content, cause = HOSTILE_PICTURES[name]
    with pytest.raises(ValueError, match=cause):
        picture_in(content, cv2.IMREAD_COLOR)


def test_a_member_that_unpacks_to_more_than_it_states_is_refused():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("frame.png", bytes(10**6))
        archive.getinfo("frame.png").file_size = 10
    with pytest.raises(ValueError, match="damaged"):
        list(read_members(file))


def changed_model(change):
    model = onnx.load_model_from_string(shipped_model("base"))
    change(model.graph)
    return model.SerializeToString()


def with_layer(*arguments, **attributes):
    return changed_model(lambda graph: graph.node.append(onnx.helper.make_node(*arguments, **attributes)))


def with_weights(value, part=""):
    def change(graph):
        for tensor in (tensor for tensor in graph.initializer if part in tensor.name):
            tensor.raw_data = np.full(len(tensor.raw_data) // 4, value, np.float32).tobytes()

    return changed_model(change)


@pytest.mark.parametrize(
    ("layer", "attributes", "cause"),
    [
        (("Loop", ["", ""], ["x"]), {"body": onnx.helper.make_graph([], "body", [], [])}, "it has 'Loop'"),
        (("Relu", ["input"], ["x"]), {"domain": "custom"}, "more than plain layers"),
        (("ConstantOfShape", ["input"], ["x"]), {}, "more than plain layers"),
        (("Concat", ["input"] * 1000, ["x"]), {"axis": 1}, "memory or time"),
        (("MaxPool", ["input"], ["x"]), {"kernel_shape": [999, 999], "auto_pad": "SAME_UPPER"}, "memory or time"),
        (("Resize", ["input", "", "head.bias"], ["x"]), {}, "do not fit"),
        (("Relu", ["nothing"], ["x"]), {}, "do not fit"),
    ],
)
def test_a_recipe_folder_with_a_model_that_could_run_away_is_refused(product, layer, attributes, cause):
    recipe = load_recipe(product.recipe)
    save_taught("odd", Taught(replace(recipe.reference, model=with_layer(*layer, **attributes)), recipe.report))
    with pytest.raises(InspectorError, match=rf"model-\w+\.onnx: .*{cause}"):
        load_recipe("odd")


def test_only_new_weights_spare_a_model_the_full_check_and_the_base_model_passes_it(monkeypatch):
    checked = []
    networks.check_network(with_layer("Relu", ["input"], ["x"]))
    monkeypatch.setattr(networks, "_check_cost", checked.append)
    networks.check_network(with_weights(0.5))
    assert not checked
    networks.check_network(changed_model(lambda graph: setattr(graph.node[-1], "name", "renamed")))
    assert checked


@pytest.mark.parametrize(
    ("model", "cause"),
    [(lambda: with_weights(-1, "head"), "blind"), (lambda: shipped_model("namer"), "does not run")],
)
def test_a_model_that_would_find_nothing_is_refused(model, cause):
    with pytest.raises(InspectorError, match=cause):
        open_restorer(model())


def test_a_ceiling_that_would_excuse_every_defect_is_refused(product):
    recipe = load_recipe(product.recipe)
    recipe = save_taught("copy", Taught(recipe.reference, recipe.report))
    with pytest.raises(InspectorError, match="ceiling"):
        revise(recipe, learned=Learned(np.full_like(recipe.reference.tolerance, 50)))


def test_xml_entities_are_refused(tmp_path):
    (file := tmp_path / "a.xml").write_text('<!DOCTYPE a [<!ENTITY a "aa">]><annotation>&a;</annotation>', "utf-16")
    with pytest.raises(InspectorError, match="entities"):
        read_labels(file)


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes and sparse files")
@pytest.mark.parametrize("cause", ["not an ordinary file", "larger than"])
@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("settings.ini", lambda _: load_settings()),
        ("pin.json", lambda _: pin_matches("")),
        ("revision-0001.json", lambda path: load_recipe(path.parent)),
        ("a.pcbrecipe", import_recipe),
        ("a.xml", read_labels),
        ("a.txt", read_labels),
        ("a.png", lambda path: Sample("", path, "", None).digest),
    ],
)
def test_a_pipe_or_a_file_of_five_gigabytes_is_refused_unread(name, read, cause):
    path = data_folder() / name
    if cause == "larger than":
        path.touch()
        os.truncate(path, 5 * 10**9)
    else:
        os.mkfifo(path)
    with pytest.raises(InspectorError, match=name) as refusal:
        read(path)
    path.unlink()
    assert cause in f"{refusal.value} {refusal.value.__cause__}"
