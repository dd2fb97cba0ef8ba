"""Builds the C kernels with the package. Without a compiler, the package is built without them."""

import runpy
import shutil
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface):
    scratch: str | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = runpy.run_path(str(Path(self.root, "reference_impl/opcanon/native/build.py")))
        if version != "editable":
            self.scratch = tempfile.mkdtemp()
        folder = Path(self.scratch or build["FOLDER"])
        try:
            library = build["compile_kernels"](folder)
        except build["BuildError"] as error:
            (folder / build["LIBRARY"]).unlink(missing_ok=True)  # it was built from other sources
            self.app.display_warning(f"opcanon will use NumPy alone, as its C kernels were not built: {error}")
            return
        if self.scratch:
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")
            build_data["force_include"][str(library)] = f"opcanon/native/{library.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self.scratch:
            shutil.rmtree(self.scratch)
