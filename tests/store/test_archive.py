import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest

from pcb_inspector.paths import data_folder
from pcb_inspector.store.archive import RecipeExistsError, export_recipe, import_recipe
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.history import history
from pcb_inspector.store.recipes import list_recipes, load_recipe, recipes_folder, revise

RECIPE = Path(__file__).parents[1] / "released" / "recipe-1" / "recipe"
NEWEST = "revision-0002.json"


@pytest.fixture
def file(tmp_path):
    export_recipe(RECIPE, tmp_path / "out.pcbrecipe")
    return tmp_path / "out.pcbrecipe"


def repack(file, change, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def with_asset(role, change):
    """Changes one file, and names it rightly for its new content."""

    def edit(members):
        revision = json.loads(members[NEWEST])
        old = revision["assets"][role]
        content = change(members[old])
        name = revision["assets"][role] = f"{role}-{hashlib.sha256(content).hexdigest()[:16]}{Path(old).suffix}"
        members.update({name: content, NEWEST: json.dumps(revision)})

    return edit


def reading_a_file(content):
    model = onnx.load_model_from_string(content)
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "log.sqlite")
    return model.SerializeToString()


def looping(content):
    model = onnx.load_model_from_string(content)
    model.graph.node.append(onnx.helper.make_node("Loop", [], [], body=onnx.helper.make_graph([], "body", [], [])))
    return model.SerializeToString()


def saved(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def huge_array(_):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (10**8, 10**8)})
    return header.getvalue()


def test_a_recipe_travels_whole_with_its_name_and_history(file):
    imported = import_recipe(file)
    assert (imported.folder, imported.fingerprint) == (recipes_folder() / "recipe", load_recipe(RECIPE).fingerprint)
    assert history(imported.folder) == history(RECIPE)


def test_a_name_that_is_taken_is_updated_only_on_request(file):
    revise(import_recipe(file), threshold=3)
    with pytest.raises(RecipeExistsError):
        import_recipe(file)
    assert import_recipe(file, "second").revision == 2
    updated = import_recipe(file, update=True, who="Shift A")
    assert (updated.revision, updated.threshold, updated.who) == (4, 1.1, "Shift A")
    assert updated.why == "imported revision 2 from out.pcbrecipe"


def test_an_export_replaces_an_export_and_nothing_else(file, tmp_path):
    export_recipe(RECIPE, file)
    (tmp_path / "notes.txt").write_text("mine")
    zipfile.ZipFile(tmp_path / "lot.xlsx", "w").close()
    for target in (tmp_path / "notes.txt", tmp_path / "lot.xlsx", tmp_path, tmp_path / "absent/x.pcbrecipe"):
        with pytest.raises(RecipeError, match="cannot export"):
            export_recipe(RECIPE, target)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_name_inside_cannot_lead_out_of_the_data_folder(file):
    repack(file, lambda members: members.update({"name.txt": "../../up"}))
    assert import_recipe(file).folder.parent == recipes_folder()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda members: members.update({"../revision-0003.json": "{}"}), "no part of a recipe"),
        (lambda members: members.update({"run.py": ""}), "no part of a recipe"),
        (lambda members: members.update({"mask-0123456789abcdef.png": bytes(40 * 2**20)}), "too large"),
        (lambda members: members.update({"mask-0123456789abcdef.png": "x"}), "has changed"),
        (lambda members: members.update({NEWEST: '{"format": 99}'}), "newer"),
        (lambda members: members.pop("name.txt"), "not a recipe file"),
        (lambda members: members.pop(next(name for name in members if "golden" in name)), "is missing"),
        (with_asset("tolerance", huge_array), "claims a size"),
        (with_asset("model", reading_a_file), "more than plain layers"),
        (with_asset("model", looping), "more than plain layers"),
        (with_asset("tolerance", lambda npy: saved(np.load(io.BytesIO(npy)) * 200)), "so wide"),
        (with_asset("model", lambda _: b"\xff\xff"), "not a model"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(file, change, cause):
    repack(file, change)
    with pytest.raises(RecipeError, match=cause):
        import_recipe(file)
    assert not any(data_folder().iterdir())


def test_a_compression_that_unpacks_without_limit_is_refused(file):
    repack(file, lambda _: None, zipfile.ZIP_BZIP2)
    with pytest.raises(RecipeError, match="compressed"):
        import_recipe(file)


def test_a_damaged_file_is_refused_or_still_whole(file):
    whole, rng = file.read_bytes(), np.random.default_rng(0)
    for number in range(60):
        content = bytearray(whole if number % 6 else whole[: rng.integers(1, len(whole))])
        content[-rng.integers(1, min(600, len(content) + 1))] ^= rng.integers(1, 256)  # the table of contents is last
        file.write_bytes(content)
        try:
            imported = import_recipe(file, str(number))
        except RecipeError:
            assert recipes_folder() / str(number) not in list_recipes()
        else:
            assert (imported.threshold, imported.fingerprint) == (1.1, load_recipe(RECIPE).fingerprint)
