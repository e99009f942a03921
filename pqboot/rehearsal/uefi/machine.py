"""One boot of OVMF in QEMU, with no network, and what the first stage said of each image."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from pqboot.base.errors import InputError, Refused, about
from pqboot.base.outputs import write_files
from pqboot.base.text import read_bytes
from pqboot.rehearsal.uefi import variables

QEMU = "qemu-system-x86_64"
DISK, FIRST_STAGE, STORE, LOG = "esp", "EFI/BOOT/BOOTX64.EFI", "variables.fd", "serial.log"

_INSTALL = "on Debian or Ubuntu, run `apt-get install qemu-system-x86 ovmf`"
_DESCRIPTORS = Path("/usr/share/qemu/firmware")  # QEMU's docs/interop/firmware.json
_MOST_STORE_BYTES, _MOST_LOG_BYTES = 1 << 26, 1 << 22
_MOST_SECONDS = 600  # a boot takes seconds, even on a busy machine
# A loader may never return. One that others wait behind is given longer than the last.
_LAST_SECONDS, _EARLIER_SECONDS = 3, 60
_REPORT = re.compile(r"pqboot: ([\w.-]+): (?:started|(first stage|firmware): ([ -~]+))\r?\n")
_PROGRESS = re.compile(rb"pqboot: ([\w.-]+): (started|returned)")
# After these, edk2's boot manager waits for a key.
_GAVE_UP = re.compile(r"BdsDxe: (No bootable option|failed .*(Access Denied|Security Violation))")


class FirmwareOutcome(NamedTuple):
    started: bool | None  # None for an image that was never tried
    refused_by: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Firmware:
    """A build of OVMF with Secure Boot, and its empty variable store."""

    code: Path
    template: bytes

    @classmethod
    def of(cls, code: str | Path, store: str | Path) -> Self:
        if not Path(code).is_file():
            raise InputError(f"{code}: must be OVMF's code, a regular file")
        template = read_bytes(Path(store), _MOST_STORE_BYTES)
        with about(store):
            variables.enrolled(template, {})
        return cls(Path(code).absolute(), template)

    @classmethod
    def installed(cls) -> Self:
        for path in sorted(_DESCRIPTORS.glob("*.json")):
            with suppress(OSError, ValueError, LookupError):  # it describes some other firmware
                about = json.loads(path.read_bytes())
                code, store = (about["mapping"][key] for key in ("executable", "nvram-template"))
                is_x86 = any(each["architecture"] == "x86_64" for each in about["targets"])
                if is_x86 and "secure-boot" in about["features"] and code["format"] == "raw":
                    return cls.of(code["filename"], store["filename"])
        raise InputError(
            f"no OVMF with Secure Boot was found; {_INSTALL}, or give --firmware CODE VARIABLES"
        )


def require_qemu() -> None:
    if not shutil.which(QEMU):
        raise InputError(f"{QEMU} is not installed; {_INSTALL}")


@dataclass(frozen=True)
class Machine:
    folder: Path
    firmware: Firmware

    @property
    def command(self) -> list[str]:
        """To be run in `folder`, so that its name is never read as one of QEMU's options."""
        code = str(self.firmware.code).replace(",", ",,")
        return [
            *(QEMU, "-machine", "q35,smm=on,accel=tcg", "-m", "512", "-no-reboot"),
            *("-nodefaults", "-no-user-config", "-nic", "none"),
            *("-display", "none", "-serial", "stdio"),
            *("-global", "driver=cfi.pflash01,property=secure,value=on"),
            *("-drive", f"if=pflash,format=raw,readonly=on,file={code}"),
            *("-drive", f"if=pflash,format=raw,file={STORE}"),
            *("-drive", f"if=virtio,format=raw,readonly=on,file=fat:{DISK}"),
        ]

    def prepare(
        self, first_stage: bytes, images: Mapping[str, bytes], lists: Mapping[str, bytes]
    ) -> None:
        """The images are tried in this order. `lists` are the values of PK, KEK, db and dbx."""
        script = f'#!/bin/sh\ncd "$(dirname "$0")" && exec {shlex.join(self.command)}\n'
        files: dict[str, str | bytes] = {
            "boot.sh": script,
            STORE: variables.enrolled(self.firmware.template, lists),
            f"{DISK}/{FIRST_STAGE}": first_stage,
            f"{DISK}/images.txt": "".join(f"{name}\n" for name in images),
        }
        write_files(self.folder, files | {f"{DISK}/{name}": each for name, each in images.items()})

    def _serial_output(self, last: str) -> str:
        """Until QEMU exits, the firmware gives up, or an image has had its time."""
        output, running = bytearray(), None
        deadline = latest = time.monotonic() + _MOST_SECONDS
        with (
            subprocess.Popen(
                self.command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as qemu,
            ThreadPoolExecutor(1) as reader,  # Windows has no timed wait for a pipe
        ):
            assert qemu.stdout
            try:
                while (left := deadline - time.monotonic()) > 0 and len(output) < _MOST_LOG_BYTES:
                    reading = reader.submit(os.read, qemu.stdout.fileno(), 1 << 16)
                    if not (wait([reading], left).done and (piece := reading.result())):
                        break
                    output += piece
                    recent = output[-len(piece) - 1000 :]
                    if _GAVE_UP.search(recent.decode("ascii", "replace")):
                        break
                    events = _PROGRESS.findall(recent)
                    if events and events[-1] != running:
                        name, event = running = events[-1]
                        seconds = _LAST_SECONDS if name == last.encode() else _EARLIER_SECONDS
                        soon = min(latest, time.monotonic() + seconds)
                        deadline = soon if event == b"started" else latest
            finally:
                qemu.kill()  # which also ends the last read
        # A user's image may print anything, and the log may be shown in a terminal.
        text = re.sub(r"\x1b\[[0-9;=?]*[A-Za-z]", "", output.decode("ascii", "replace"))
        return re.sub(r"[^\n -~]", "", text)

    def boot(self, names: Sequence[str]) -> dict[str, FirmwareOutcome]:
        """What became of the images that `prepare` was given. Raises Refused if none was tried."""
        log = self._serial_output(names[-1])
        write_files(self.folder, {LOG: log})
        if "pqboot: Secure Boot: off" in log:
            raise Refused(f"{self.firmware.code}: this firmware did not turn Secure Boot on")
        if "pqboot: Secure Boot: on" not in log:
            said = " ".join(log.split())[-400:] or "nothing"
            raise Refused(f"the first stage did not start. QEMU and the firmware said: {said}")
        outcomes: dict[str, FirmwareOutcome] = {}
        for name, judge, reason in _REPORT.findall(log):
            # The first word on an image counts, since one that has started can print these too.
            outcomes.setdefault(name, FirmwareOutcome(not judge, judge or None, reason or None))
        return {
            name: outcomes.get(name, FirmwareOutcome(None, reason="not reached")) for name in names
        }
