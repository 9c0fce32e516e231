"""Build hook that generates the templates of an empty warehouse, and adds them to the wheel."""

import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TemplateBuildHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            return
        sys.path.insert(0, str(Path(self.root, "src")))
        from balassa.storage import template

        wheel_path = f"balassa/assets/{template.CACHE_DIRECTORY.name}"
        # The source tree may be read-only.
        self.output_directory = tempfile.TemporaryDirectory()
        template.CACHE_DIRECTORY = Path(self.output_directory.name)
        template.load_file_template()
        build_data["force_include"][self.output_directory.name] = wheel_path
