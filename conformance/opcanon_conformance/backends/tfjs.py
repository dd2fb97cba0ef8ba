"""TensorFlow.js, through the protocol program in conformance/adapters/tfjs."""

import shlex
import shutil

from opcanon_conformance.errors import UserError
from opcanon_conformance.paths import data_folder


def command(backend: str) -> list[str]:
    """The argv of the adapter for the backend `cpu` or `wasm`."""
    folder = data_folder("adapters") / "tfjs"
    node = shutil.which("node")
    if node is None:
        raise UserError("TensorFlow.js needs Node.js 20 or later, and `node` is not on the PATH")
    if not (folder / "node_modules" / "@tensorflow" / f"tfjs-backend-{backend}").is_dir():
        raise UserError(f"TensorFlow.js is not installed. Run: npm install --prefix {shlex.quote(str(folder))}")
    return [node, str(folder / "adapter.mjs"), backend]
