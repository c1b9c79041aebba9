"""Runs the benchmarks in an environment of their own: python benchmarks/run.py [GROUP ...]"""

import compileall
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"


def install():
    """Installs this checkout and the peers, unless that was done for the same requirements."""
    requirements, stamp = HERE / "requirements.txt", ENVIRONMENT / "installed.txt"
    wanted = requirements.read_bytes() + (HERE.parent / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing exactprob and its peers in {ENVIRONMENT}", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", HERE.parent, "--requirement", requirements]):
        sys.exit("The peers could not be installed; pip says why above.")
    stamp.write_bytes(wanted)


if __name__ == "__main__":
    install()
    # An installed package has its bytecode, as the peers do; a checkout may not.
    compileall.compile_dir(HERE.parent / "exactprob", quiet=1)
    sys.exit(subprocess.call([PYTHON, "-m", "benchmarks.report", *sys.argv[1:]], cwd=HERE.parent))
