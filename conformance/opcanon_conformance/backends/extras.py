"""Importing what an extra installs."""

import importlib
import os
from typing import Any

from opcanon_conformance.errors import UserError


def import_extra(module: str, extra: str) -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(f"{error.name} is not installed. In opcanon's folder: pip install '.[{extra}]'") from None
