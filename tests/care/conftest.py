import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pcb_inspector.cli.main import main
from pcb_inspector.paths import data_folder

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def home():
    """A data folder with all that a station gathers."""
    home = data_folder()
    shutil.copytree(RELEASED / "log-2", home, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.json"))
    shutil.copytree(RELEASED / "recipe-1" / "recipe", home / "recipes" / "sensor")
    shutil.copy(RELEASED / "reviews-1" / "reviews.sqlite", home)
    shutil.copy(RELEASED / "pin-1" / "pin.json", home)
    (home / "settings.ini").write_text("[mes]\nusername = aoi\npassword = hunter-two\n[evidence]\nbudget_gb = 0.01\n")
    return home


@pytest.fixture
def boards():
    return RELEASED / "recipe-1"


@pytest.fixture
def run(capfd):
    """The command line in this process: its status, and all that it printed."""
    return lambda *arguments: (main(list(map(str, arguments))), "".join(capfd.readouterr()))


@pytest.fixture
def contents():
    def contents(folder):
        files = (path for path in folder.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    return contents


def _process(*arguments, first="", within=(), **environment):
    code = f"import sys\n{first}\nfrom pcb_inspector.cli.main import main\nsys.exit(main())"
    command = [*within, sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


@pytest.fixture
def process():
    """The command line in a process of its own, started `within` another command, and after the code `first`."""
    return _process


def _usable(prefix):
    if not shutil.which(prefix[0]) or subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode:
        pytest.skip(f"{prefix[0]} does not work here")
    return prefix


@pytest.fixture
def bound_by_rights():
    """A `within` under which even root has to obey a file's permissions."""
    if os.name == "nt":
        pytest.skip("needs POSIX permissions")
    return _usable(["setpriv", "--bounding-set=-dac_override,-dac_read_search"]) if os.geteuid() == 0 else []


@pytest.fixture
def small_disk(tmp_path):
    """A folder, and a `within` under which it is a disk of 200 kB. What is left on it is listed on standard output."""
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=200k none "$0" || exit; "$@"; status=$?; ls -A "$0"; exit $status'
    return disk, _usable(["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk])
