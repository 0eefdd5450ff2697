"""Landlock: which files a process may touch, and on newer kernels no TCP and no signals to the outside."""

import os
import stat
import struct

from harness.sandbox.kernel import syscall
from harness.sandbox.steps import Step

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(6))
_MAKE_DIR, _MAKE_REG, _REFER, _TRUNCATE, _IOCTL_DEV = 1 << 7, 1 << 8, 1 << 13, 1 << 14, 1 << 15
READ = EXECUTE | READ_FILE | READ_DIR
WRITE = READ_FILE | READ_DIR | WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _REFER | _TRUNCATE
_FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | _TRUNCATE
_TCP_BIND_AND_CONNECT = _ABSTRACT_SOCKETS_AND_SIGNALS = 0b11


class Ruleset:
    """Denies all that is not allowed. Raises OSError where the kernel has no Landlock."""

    def __init__(self) -> None:
        abi = syscall(_CREATE_RULESET, 0, 0, _ASK_VERSION)
        self._handled = _REFER - 1 | _REFER * (abi >= 2) | _TRUNCATE * (abi >= 3) | _IOCTL_DEV * (abi >= 5)
        network, scopes = _TCP_BIND_AND_CONNECT * (abi >= 4), _ABSTRACT_SOCKETS_AND_SIGNALS * (abi >= 6)
        # An older kernel accepts the longer record as long as the part that it does not know is zero.
        attributes = struct.pack("=QQQ", self._handled, network, scopes)
        self.descriptor = syscall(_CREATE_RULESET, attributes, len(attributes), 0)

    def allow(self, path: str, access: int) -> None:
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            return
        try:
            access &= self._handled if stat.S_ISDIR(os.fstat(descriptor).st_mode) else self._handled & _FOR_FILES
            syscall(_ADD_RULE, self.descriptor, _PATH_BENEATH, struct.pack("=Qi", access, descriptor), 0)
        finally:
            os.close(descriptor)

    def allow_reading(self, path: str, hidden: list[str]) -> None:
        """Landlock cannot take access away again, so a folder above a hidden one is allowed entry by entry."""
        if path in hidden:
            return
        if not any(each.startswith(f"{path}/") for each in hidden):
            self.allow(path, READ)
        elif os.path.isdir(path):
            self.allow(path, READ_DIR)
            for entry in os.scandir(path):
                if not entry.is_symlink():
                    self.allow_reading(entry.path, hidden)

    def steps(self) -> list[Step]:
        return [Step("syscall", (_RESTRICT_SELF, self.descriptor, 0))]
