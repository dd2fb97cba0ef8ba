"""Where the guides and catalogs are: inside the package in a wheel, at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_INSTALLED = (PACKAGE / "data" / "locales").is_dir()

GUIDES = PACKAGE / "data" / "guides" if _INSTALLED else PACKAGE.parent / "guides"
LOCALES = PACKAGE / "data" / "locales" if _INSTALLED else PACKAGE.parent.parent / "locales"
