"""`make wheels`: checks that installing Holecard needs no compiler, on any system that we support.

An installer that is told to take only wheels falls back to an old version without a word. So each
system is resolved twice, once as a plain install and once with wheels only, and the two must agree.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = {
    "Linux on x86-64": "x86_64-manylinux_2_28",
    "Linux on Arm": "aarch64-manylinux_2_28",
    "macOS on x86-64": "x86_64-apple-darwin",
    "macOS on Arm": "aarch64-apple-darwin",
    "Windows on x86-64": "x86_64-pc-windows-msvc",
    "Windows on Arm": "aarch64-pc-windows-msvc",
}


class Unresolved(Exception):
    """The installer's own words for why."""


def _declaration(project: Path) -> dict:
    return tomllib.loads(project.read_text("utf-8"))["project"]


def resolve(project: Path, python: str, system: str, *flags: str) -> dict[str, str]:
    """The version of each dependency, those of every extra but `dev` included."""
    extras = _declaration(project).get("optional-dependencies", {})
    done = subprocess.run(
        [
            *(sys.executable, "-m", "uv", "pip", "compile", str(project), "--quiet"),
            *("--no-header", "--no-annotate", "--python", sys.executable),
            *("--python-version", python, "--python-platform", SYSTEMS[system]),
            *(f"--extra={extra}" for extra in extras if extra != "dev"),
            *flags,
        ],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise Unresolved(" ".join(done.stderr.split()))
    return dict(line.split("==") for line in done.stdout.split())


def faults(project: Path, python: str) -> list[str]:
    found = []
    declared = map(Requirement, _declaration(project)["dependencies"])
    held_back = {each.name for each in declared if each.marker and "<" in str(each.specifier)}
    plain = {system: resolve(project, python, system) for system in SYSTEMS}
    for system, picked in plain.items():
        where = f"Python {python}, {system}"
        try:
            wheels = resolve(project, python, system, "--only-binary=:all:")
        except Unresolved as error:
            found.append(f"{where}: {error}")
            continue
        for name, version in picked.items():
            # Even a plain install falls back, if the newest version has no source archive.
            everywhere = [each[name] for each in plain.values() if name in each]
            wanted = version if name in held_back else max(everywhere, key=Version)
            if (got := wheels.get(name, version)) != wanted:
                found.append(f"{where}: {name} {wanted} has no wheel, and {got} would be taken.")
    return found


def main(project: Path) -> None:
    try:
        found = [fault for python in PYTHONS for fault in faults(project, python)]
    except Unresolved as error:
        sys.exit(str(error))
    if found:
        sys.exit("\n".join(found))
    print(f"Every dependency has a wheel for {len(PYTHONS)} Pythons on {len(SYSTEMS)} systems.")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else PYPROJECT)
