"""Sphinx's settings. `build.py` adds the extension, which does the translating."""

project = "opcanon"
extensions = ["myst_parser"]
myst_enable_extensions = ["colon_fence"]
myst_heading_anchors = 6
highlight_language = "text"
smartquotes = False

html_theme = "theme"
html_theme_path = ["."]
html_copy_source = False
html_permalinks = False
html_use_index = False
html_domain_indices = False
