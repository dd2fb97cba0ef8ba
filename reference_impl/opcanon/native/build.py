"""Compiling the kernels. The package's build runs this, so it imports nothing of the package.

Run as a script, it builds beside itself, and passes its arguments to the compiler.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
LIBRARY = "_kernels.abi3.so"
FLAGS: tuple[str, ...] = ("-std=c11", "-O3", "-fPIC", "-shared", "-fvisibility=hidden")
# A fused multiply-add would round once where NumPy rounds twice. Ignoring traps changes no value, and lets loops with
# a choice in them be vectorised.
FLAGS += ("-fno-fast-math", "-ffp-contract=off", "-fno-trapping-math")


class BuildError(Exception):
    """There is no compiler, or it failed."""


def compile_kernels(folder: Path, extra_flags: Sequence[str] = ()) -> Path:
    """Build the library in `folder` with the compiler that `CC` names, which must take GCC's options."""
    if os.name != "posix" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise BuildError("they need a POSIX system and a Python with the stable ABI")
    command = [*shlex.split(os.environ.get("CC") or "cc"), *FLAGS, *extra_flags, "-I", sysconfig.get_path("include")]
    if sys.platform == "darwin":
        command += ["-undefined", "dynamic_lookup"]
    # A running process may have the old library mapped, so it is replaced and not overwritten.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        built = Path(scratch, LIBRARY)
        try:
            subprocess.run([*command, *sorted(FOLDER.glob("c/*.c")), "-o", built], check=True)
        except OSError as error:
            raise BuildError(f"cannot run {command[0]}: {error.strerror}") from None
        except subprocess.CalledProcessError as error:
            raise BuildError(f"{command[0]} failed with status {error.returncode}") from None
        return built.replace(folder / LIBRARY)


if __name__ == "__main__":
    try:
        compile_kernels(FOLDER, sys.argv[1:])
    except BuildError as error:
        sys.exit(f"Error: the C kernels were not built: {error}")
