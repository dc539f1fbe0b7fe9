"""Remove Fieldglass from a host's configuration.

Everything else in the file stays as it is, and a backup is kept beside it.
The program, the index and the downloads are not removed.
"""

import argparse
from pathlib import Path

from server.hosts.catalog import HOST_NAMES, host_named
from server.hosts.config_file import Configuration
from tools.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("application", metavar="HOST", nargs="+", help=HOST_NAMES)
    parser.add_argument(
        "--config",
        metavar="FILE",
        type=Path,
        help="The file to change, such as a project's. Default: the host's file for all of your projects.",
    )
    parser.add_argument("--print", action="store_true", help="Show what would be done, and change nothing.")


def run(settings: Settings, arguments: argparse.Namespace) -> int:
    configuration = Configuration(host_named(arguments.application), arguments.config)
    file = configuration.file
    if configuration.entry is None:
        print(f"Fieldglass is not in {file}. Nothing was changed.")
    elif arguments.print:
        print(f"Fieldglass would be removed from {file}. Nothing was changed.")
    else:
        configuration.set_entry(None)
        backup = configuration.save()
        print(f"Removed Fieldglass from {file}\nBackup: {backup}")
        print(f"The index, downloads and earlier versions of files are still in {settings.data_dir}")
    return 0
