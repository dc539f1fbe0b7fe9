"""The path policy: which paths the file tools and the index may touch."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from tools.files.paths import as_on_disk, fold_name, may_look_up, parse_path, path_key, real_path
from tools.results import Failure
from tools.services import Services, shared
from tools.settings import Settings

_FOLDERS_REMEMBERED = 10_000

_SYSTEM_TREES = {
    "linux": "/bin /boot /dev /etc /lib /lib32 /lib64 /libx32 /lost+found /nix /proc /run /sbin /snap /sys "
    "/usr /var/backups /var/cache /var/lib /var/log /var/mail /var/spool",
    "darwin": "/Applications /Library /System /bin /cores /dev /private/etc /private/var /sbin /usr",
}
_WINDOWS_TREES = ("SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMDATA")
# What these systems hide by a flag rather than by a dot. Cloud drives live inside the macOS one.
_HIDDEN_IN_HOME = {"darwin": ("Library",), "win32": ("AppData", "NTUSER.DAT")}
_CLOUD_DRIVES = {"darwin": ("Library/CloudStorage", "Library/Mobile Documents")}
_CREDENTIAL_STORES = frozenset(
    {
        *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".pki", ".mozilla"),
        *(".netrc", "_netrc", ".git-credentials", ".pgpass", ".pypirc", ".npmrc", ".vault-token"),
        *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk"),
        *("login data", "logins.json", "key3.db", "key4.db", "cookies.sqlite", "credentials.tfrc.json"),
        "application_default_credentials.json",
    }
)
_CREDENTIAL_SUFFIXES = (".kdbx", ".keychain", ".keychain-db", ".keyring", ".ppk")
_TELLING_SHAPE = re.compile("|".join([r"/\.", *(f"{re.escape(suffix)}/" for suffix in _CREDENTIAL_SUFFIXES)]))


class PathPolicy:
    """The deepest root above a path admits it, unless something protected lies between the two.

    Plain data, so that it can be sent to another process.
    """

    def __init__(self, settings: Settings) -> None:
        self.roots = tuple(dict.fromkeys(settings.roots))
        self.downloads = settings.downloads_dir
        self._versions = settings.data_dir / "versions"
        self._open = sorted((*self.roots, self.downloads), key=lambda root: -len(root.parts))
        home = Path.home().resolve()
        self._home = path_key(home)
        self._cloud_drives = [path_key(home / name) for name in _CLOUD_DRIVES.get(sys.platform, ())]
        self._protected = {
            path_key(Path(os.path.realpath(place))): reason
            for reason, places in (
                ("a system folder", _system_trees()),
                ("hidden in the home folder", [home / n for n in _HIDDEN_IN_HOME.get(sys.platform, ())]),
                # These may be links to places with harmless names.
                ("a credential store", [home / name for name in _CREDENTIAL_STORES]),
                ("Fieldglass's own data", _own_places(settings)),
            )
            for place in places
        }
        landmarks = (*self._protected, *self._cloud_drives, *map(path_key, self._open))
        self._telling_names = _CREDENTIAL_STORES | {key[-1] for key in landmarks}
        self._folder_verdicts: dict[str, bool] = {}

    def resolve(self, text: str) -> Path | Failure:
        """The allowed path that `text` names, with links resolved. It need not exist."""
        try:
            path = self._anchor(parse_path(text))
            if isinstance(path, Failure):
                return path
            if not may_look_up(path, self._open):
                return self._outside(path)
            real = real_path(as_on_disk(path))
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            return Failure("bad_path", f"That path cannot be used: {reason}.", "Check its spelling.")
        if self._is_open_version(real):
            return real
        if (root := self.root_of(real)) is None:
            return self._outside(path)
        if reason := self._protection(real, root):
            return Failure(
                "path_denied",
                f"{path} is out of reach: it is, or is inside, {reason}.",
                "Only the person can allow it, by naming it with --root.",
            )
        return root.joinpath(*real.parts[len(root.parts) :])

    def allows(self, path: Path | str) -> bool:
        """For walkers: the verdict on an absolute path that holds no link. Links go through `resolve`."""
        folder, _, name = os.fspath(path).rpartition(os.sep)
        if not self.are_ordinary([name]):
            return self._judge(Path(path))
        if (verdict := self._folder_verdicts.get(folder)) is None:
            if len(self._folder_verdicts) >= _FOLDERS_REMEMBERED:
                self._folder_verdicts.clear()
            verdict = self._folder_verdicts[folder] = self._judge(Path(folder + os.sep))
        return verdict

    def are_ordinary(self, names: Iterable[str]) -> bool:
        """Whether entries with these names share the verdict on their folder, wherever it is."""
        listing = fold_name(f"/{'/'.join(names)}/")
        return not _TELLING_SHAPE.search(listing) and self._telling_names.isdisjoint(listing.split("/"))

    def _is_open_version(self, path: Path) -> bool:
        """An earlier version that an edit kept is in reach while the file that it came from is."""
        try:
            return path.parent == self._versions and self._judge(
                Path(os.fsdecode((self._versions / "origins" / path.name).read_bytes()))
            )
        except OSError:
            return False

    def _judge(self, path: Path) -> bool:
        root = self.root_of(path)
        return root is not None and self._protection(path, root) is None

    def _anchor(self, path: Path) -> Path | Failure:
        """A relative path belongs to the root that holds it, else its folder, else to the first."""
        if path.is_absolute():
            return path
        if path.anchor:
            raise ValueError("it needs both a drive and a folder")
        candidates = [root / path for root in self.roots]
        exact = list(filter(os.path.lexists, candidates))
        present = exact or list(filter(os.path.lexists, map(as_on_disk, candidates)))
        if len(present) > 1:
            choices = " and ".join(map(str, present))
            return Failure("ambiguous_path", f"{path} could be {choices}.", "Give the full path.")
        return (present or [place for place in candidates if os.path.isdir(place.parent)] or candidates)[0]

    def root_of(self, path: Path) -> Path | None:
        parts = path.parts
        for root in self._open:
            head = parts[: len(root.parts)]
            if head == root.parts or (path_key(Path(*head)) == path_key(root) and _same(Path(*head), root)):
                return root
        return None

    def _protection(self, path: Path, root: Path) -> str | None:
        key = path_key(path)
        start = max([len(root.parts), *(len(d) for d in self._cloud_drives if key[: len(d)] == d)])
        for depth in range(start, len(key)):
            name = key[depth]
            if name in _CREDENTIAL_STORES or name.endswith(_CREDENTIAL_SUFFIXES):
                return "a credential store"
            if name.startswith(".") and key[:depth] == self._home:
                return "hidden in the home folder"
            if reason := self._protected.get(key[: depth + 1]):
                return reason
        return None

    def _outside(self, path: Path) -> Failure:
        return Failure(
            "path_denied",
            f"{path} is, or leads, outside the allowed folders: {', '.join(map(str, self.roots))}.",
            "Use a path inside them, or ask the person to add a --root.",
        )


def _same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def _system_trees() -> list[Path]:
    if os.name == "nt":
        return [Path(os.environ[name]) for name in _WINDOWS_TREES if name in os.environ]
    return [Path(tree) for tree in _SYSTEM_TREES.get(sys.platform, _SYSTEM_TREES["linux"]).split()]


def _own_places(settings: Settings) -> list[Path]:
    config_folder = platformdirs.user_config_path("fieldglass", appauthor=False)
    return [settings.data_dir, settings.model_dir, settings.settings_file, config_folder]


@shared
def path_policy(services: Services) -> PathPolicy:
    return PathPolicy(services.settings)
