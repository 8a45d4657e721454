"""Wraps the bundle as a Debian package. It has no scripts, and owns nothing that holds users' data."""

import hashlib
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

from installer import HERE, ICON
from installer.menu_entry import entry_text
from pcb_inspector import __version__

NAME = "pcb-inspector"
_HOME = Path("opt", NAME)
_COPIES = {
    ICON: f"usr/share/icons/hicolor/scalable/apps/{NAME}.svg",
    HERE / "linux" / "basler.rules": f"usr/lib/udev/rules.d/69-{NAME}-basler.rules",
    HERE / "linux" / "copyright": f"usr/share/doc/{NAME}/copyright",
}


def make_deb(bundle: Path, folder: Path, *, fast: bool = False) -> Path:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    deb = folder / f"{NAME}_{__version__}_{architecture}.deb"
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        root = Path(scratch)
        _lay_out(bundle, root)
        _describe(root, architecture)
        for path in (root, *root.rglob("*")):  # whatever the builder's umask, all may read and only root may write
            if not path.is_symlink():
                path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
        compression = ["-Zgzip", "-z1"] if fast else ["-Zxz"]
        subprocess.run(["dpkg-deb", "--root-owner-group", *compression, "--build", root, deb], check=True)
    return deb


def _lay_out(bundle: Path, root: Path) -> None:
    def place(name: str) -> Path:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        return root / name

    shutil.copytree(bundle, root / _HOME, symlinks=True)
    for source, name in _COPIES.items():
        shutil.copyfile(source, place(name))
    place(f"usr/bin/{NAME}").symlink_to("/" / _HOME / NAME)
    place(f"usr/share/applications/{NAME}.desktop").write_text(entry_text(NAME, NAME), encoding="utf-8")


def _describe(root: Path, architecture: str) -> None:
    files = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    control = (HERE / "linux" / "control").read_text(encoding="utf-8")
    values = {
        "version": __version__,
        "architecture": architecture,
        "size_kib": sum(file.stat().st_size for file in files) // 1024,
        "glibc": platform.libc_ver()[1],  # the bundled libraries were linked against this one
    }
    sums = [f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.relative_to(root)}\n" for file in files]
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN" / "control").write_text(control.format(**values), encoding="utf-8")
    (root / "DEBIAN" / "md5sums").write_text("".join(sums), encoding="utf-8")  # for dpkg --verify
