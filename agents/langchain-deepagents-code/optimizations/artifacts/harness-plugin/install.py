"""Install the modelfit plugin into the Python environment that runs this script.

Use the Python of Deep Agents Code. Neither pip nor a network is needed.
"""

import argparse
import shutil
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).parent / "site"
PACKAGE_NAME = "modelfit_deepagents"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--overlay",
        metavar="DIR",
        type=Path,
        help="create a virtual environment in DIR that adds the plugin to this one, and leave this one unchanged",
    )
    overlay = parser.parse_args().overlay
    if find_spec("deepagents_code") is None:
        sys.exit(f"{sys.executable} has no deepagents-code. Run this script with the Python that runs dcode.")
    if overlay and overlay.exists():
        sys.exit(f"{overlay} already exists. --overlay must name a new directory.")

    site_packages = Path(sysconfig.get_path("purelib"))
    target = create_overlay(overlay.resolve(), site_packages) if overlay else site_packages
    try:
        copy_plugin(target)
    except OSError as error:
        sys.exit(f"Cannot install into {target}: {error.strerror}.")
    print(f"Installed the modelfit plugin into {target}")


def create_overlay(directory: Path, base_packages: Path) -> Path:
    """Create an environment in `directory` that also imports from `base_packages`, and return its site-packages."""
    venv.create(directory, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(directory)}))
    (packages / "base.pth").write_text(f"import site; site.addsitedir({str(base_packages)!a})\n")
    return packages


def copy_plugin(target: Path) -> None:
    """Copy the plugin into the site-packages directory `target`, replacing any installed version."""
    for installed_directory in [*target.glob(PACKAGE_NAME), *target.glob(f"{PACKAGE_NAME}-*.dist-info")]:
        shutil.rmtree(installed_directory)

    files = sorted(path.relative_to(SOURCE_DIRECTORY) for path in SOURCE_DIRECTORY.glob("*/*") if path.is_file())
    for file in files:
        (target / file).parent.mkdir(exist_ok=True)
        shutil.copyfile(SOURCE_DIRECTORY / file, target / file)

    # With a RECORD, pip and uv can uninstall the plugin.
    record = next(SOURCE_DIRECTORY.glob("*.dist-info")).relative_to(SOURCE_DIRECTORY) / "RECORD"
    (target / record).write_text("".join(f"{file.as_posix()},,\n" for file in [*files, record]))


if __name__ == "__main__":
    main()
