import re
import shutil

from pcb_inspector.store.recipes import list_recipes, load_recipe


def test_a_named_recipe_is_taught_reported_and_usable(run, product, tmp_path):
    (tmp_path / "[red]broken.png").touch()
    outcome = run(
        "teach", product.teach, tmp_path / "[red]broken.png", "--recipe", "my 板", "--quick", "--mm-per-px", 0.05
    )
    assert outcome.status == 0
    assert re.search(r"Left out .*\[red\]broken\.png: .*empty", outcome.out)
    assert re.search(r"Smallest defect found reliably: [\d.]+ px \([\d.]+ mm\)", outcome.out)
    assert "%" in outcome.err
    assert load_recipe("my 板").mm_per_px == 0.05
    assert set(run("inspect", product.bad, "--recipe", "my 板", "--json").verdicts) == {"NG"}


def test_an_unusable_target_or_scale_is_refused_before_any_teaching(run, product, tmp_path):
    photos = shutil.copytree(product.teach, tmp_path / "photos")
    for options, cause in [(["--recipe", photos], "not a recipe"), (["--recipe", "a", "--mm-per-px", 0], "scale")]:
        outcome = run("teach", photos, *options)
        (only_line,) = outcome.err.splitlines()
        assert outcome.status == 2
        assert cause in only_line


def test_failed_teaching_leaves_no_recipe(run, tmp_path):
    (tmp_path / "broken.png").touch()
    outcome = run("teach", tmp_path / "broken.png", "--recipe", "board", "--quick")
    assert (outcome.status, list_recipes()) == (2, [])
    assert "Traceback" not in outcome.err
