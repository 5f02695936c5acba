"""The options, as the plugin and the commands read them. Only `config.site` imports MkDocs, which is slow to load."""

from mkdocs_epireport.config.file import find_file, plugin_options, read_file
from mkdocs_epireport.config.options import load_settings, make_settings

__all__ = ["find_file", "load_settings", "make_settings", "plugin_options", "read_file"]
