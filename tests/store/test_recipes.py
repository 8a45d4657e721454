import errno
import hashlib
import io
import json
import math
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from pcb_inspector.paths import data_folder
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.recipes import check_target, list_recipes, load_recipe, resolve_recipe, revise, save_taught


@pytest.fixture
def recipe(tmp_path, make_taught):
    return save_taught(tmp_path / "recipe", make_taught(), mm_per_px=0.05)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def edit(recipe, change):
    path = recipe.folder / "revision-0001.json"
    fields = json.loads(path.read_bytes())
    change(fields)
    path.write_text(json.dumps(fields))


def test_a_recipe_loads_as_it_was_saved(recipe):
    loaded = load_recipe(recipe.folder)
    for field in ("golden", "mask", "tolerance", "exemplars", "coarse_tolerance"):
        assert np.array_equal(getattr(loaded.reference, field), getattr(recipe.reference, field))
    assert loaded.reference.model == recipe.reference.model
    assert (loaded.name, loaded.revision, loaded.threshold, loaded.mm_per_px) == ("recipe", 1, 1.0, 0.05)
    assert (loaded.report, loaded.created, loaded.why) == (recipe.report, recipe.created, "taught")


def test_revising_and_teaching_again_only_add_files(recipe, make_taught):
    before = contents(recipe.folder)
    revised = revise(recipe, threshold=1.5)
    assert revised.reference is recipe.reference
    assert (load_recipe(recipe.folder).revision, load_recipe(recipe.folder).threshold) == (2, 1.5)
    assert contents(recipe.folder).keys() - before.keys() == {"revision-0002.json"}

    assert save_taught(recipe.folder, make_taught(seed=1)).revision == 3
    assert np.array_equal(load_recipe(recipe.folder).reference.golden, make_taught(seed=1).reference.golden)
    assert before.items() <= contents(recipe.folder).items()


def test_an_outdated_recipe_cannot_undo_newer_teaching(recipe, make_taught):
    save_taught(recipe.folder, make_taught(seed=1))
    with pytest.raises(RecipeError, match="changed since it was opened"):
        revise(recipe, threshold=2)
    assert load_recipe(recipe.folder).revision == 2


def test_saves_at_the_same_moment_each_get_a_revision(recipe, make_taught):
    with ThreadPoolExecutor(4) as pool:
        saved = pool.map(lambda seed: save_taught(recipe.folder, make_taught(seed)), range(4))
    assert sorted(each.revision for each in saved) == [2, 3, 4, 5]


@pytest.mark.parametrize("threshold", [0.19, 10.1, -1, math.nan, math.inf])
def test_a_threshold_out_of_range_is_refused(recipe, threshold):
    with pytest.raises(RecipeError, match=r"from 0\.2 to 10"):
        revise(recipe, threshold=threshold)


@pytest.mark.parametrize("scale", [0, -0.1, math.nan, math.inf])
def test_a_senseless_scale_is_refused(make_taught, scale):
    with pytest.raises(RecipeError, match="scale"):
        save_taught("board", make_taught(), scale)


def test_names_live_in_the_data_folder_and_paths_where_they_point(tmp_path, monkeypatch, make_taught):
    monkeypatch.chdir(tmp_path)
    stored = [save_taught(name, make_taught()).folder for name in ("[lot] 2", "[lot] 10", "~기판")]
    assert list_recipes() == stored
    assert stored[0] == (data_folder() / "recipes/[lot] 2").resolve()
    here = save_taught("./here", make_taught()).folder
    assert resolve_recipe("here") == here == (tmp_path / "here").resolve()


def test_an_ambiguous_empty_or_unknown_name_is_refused(tmp_path, monkeypatch, make_taught):
    monkeypatch.chdir(tmp_path)
    save_taught("twin", make_taught())
    save_taught("./twin", make_taught())
    for name, message in [("twin", "two recipes"), (" ", "needs a name"), ("typo", "no recipe.*by name: twin")]:
        with pytest.raises(RecipeError, match=message):
            load_recipe(name)


def test_a_folder_of_other_files_is_never_written_to(tmp_path, make_taught):
    photos = tmp_path / "photos"
    photos.mkdir()
    (photos / "1.png").write_bytes(b"mine")
    with pytest.raises(RecipeError, match="not a recipe"):
        save_taught(photos, make_taught())
    for target in (photos / "1.png", photos / "1.png/recipe"):
        with pytest.raises(RecipeError, match="cannot save"):
            check_target(target)
    assert contents(photos) == {"1.png": b"mine"}


@pytest.mark.parametrize("start", ["absent", "empty", "recipe"])
@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_save_that_fails_at_any_file_leaves_the_old_recipe_or_none(
    tmp_path, monkeypatch, make_taught, start, failure
):
    real_fsync = os.fsync
    for files_written in range(6):
        folder = tmp_path / str(files_written) / "recipe"
        (folder if start == "empty" else folder.parent).mkdir(parents=True)
        if start == "recipe":
            save_taught(folder, make_taught())
        chances = iter(range(files_written))

        def fsync(descriptor, chances=chances):
            if os.path.isfile(descriptor) and next(chances, None) is None:  # noqa: PTH113
                raise failure
            real_fsync(descriptor)

        with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, RecipeError)):
            patch.setattr(os, "fsync", fsync)
            save_taught(folder, make_taught(seed=1))
        if start == "absent":
            assert not any(folder.parent.iterdir())
        if start == "recipe":
            assert load_recipe(folder).reference.model == make_taught().reference.model
        assert save_taught(folder, make_taught(seed=1)).revision == (2 if start == "recipe" else 1)


def test_a_disk_without_hard_links_works(recipe, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    revise(recipe, threshold=2)
    assert load_recipe(recipe.folder).threshold == 2


def test_a_newer_format_is_neither_read_nor_added_to(recipe):
    edit(recipe, lambda fields: fields.update(format=99, novelty=1))
    for use in (load_recipe, check_target):
        with pytest.raises(RecipeError, match="format 99, newer"):
            use(recipe.folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda fields: fields.pop("format"), "no format version"),
        (lambda fields: fields.pop("report"), "report"),
        (lambda fields: fields.update(threshold=math.nan), "threshold"),
        (lambda fields: fields.update(mm_per_px=1e300), "scale"),
        (lambda fields: fields.update(created="0001-01-01T00:00+05:00"), "created"),
        (lambda fields: fields.update(threshold="high"), "threshold"),
        (lambda fields: fields["assets"].update(model="../model-0123456789abcdef.onnx"), "assets.model"),
        (lambda fields: fields["assets"].update(golden=fields["assets"]["model"]), "not a JPEG, PNG"),
    ],
)
def test_a_damaged_revision_names_its_cause(recipe, change, cause):
    edit(recipe, change)
    with pytest.raises(RecipeError, match=cause):
        load_recipe(recipe.folder)


def test_what_is_odd_but_works_is_not_refused(make_taught):
    taught = make_taught()
    wide = replace(taught.reference, coarse_tolerance=np.full_like(taught.reference.tolerance, 150))
    save_taught("loose parts", replace(taught, reference=wide), mm_per_px=5000)
    assert load_recipe("loose parts").mm_per_px == 5000


def test_each_missing_or_shortened_file_is_named_and_teaching_mends_it(recipe, tmp_path, make_taught):
    for original in recipe.folder.iterdir():
        copy = shutil.copytree(recipe.folder, tmp_path / "copy", dirs_exist_ok=True)
        (copy / original.name).write_bytes(original.read_bytes()[:-9])
        with pytest.raises(RecipeError, match=original.name):
            load_recipe(copy)
    next(copy.glob("mask-*")).unlink()
    shutil.copy(recipe.folder / "revision-0001.json", copy)
    with pytest.raises(RecipeError, match=r"is missing|has changed"):
        load_recipe(copy)
    save_taught(copy, make_taught())
    assert load_recipe(copy).revision == 2


def test_a_pickle_is_never_loaded(recipe):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    name = f"tolerance-{hashlib.sha256(pickled.getvalue()).hexdigest()[:16]}.npy"
    (recipe.folder / name).write_bytes(pickled.getvalue())
    edit(recipe, lambda fields: fields["assets"].update(tolerance=name))
    with pytest.raises(RecipeError, match="holds object, not plain numbers"):
        load_recipe(recipe.folder)


@pytest.mark.parametrize(
    ("field", "factor"),
    [("mask", 0), ("mask", 255), *(("tolerance", each) for each in (math.nan, -1, 1e-9)), ("coarse_tolerance", 500)],
)
def test_a_reference_that_would_pass_every_board_is_refused(make_taught, field, factor):
    taught = make_taught()
    reference = replace(taught.reference, **{field: getattr(taught.reference, field) * factor})
    with pytest.raises(RecipeError, match=field.removeprefix("coarse_")):
        save_taught("board", replace(taught, reference=reference))
