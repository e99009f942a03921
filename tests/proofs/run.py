"""Runs the proofs of a spread of verifiers, through the files that an export carries.

Usage: run.py FOLDER [NAME...], with CBMC on the PATH. `make proofs` does this.
"""

import os
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pqboot.base.outputs import write_files
from pqboot.rom.prefixes import prefixed
from pqboot.rom.proofs import proof_files
from tests.proofs.cases import Job, jobs


def succeeds(job: Job, folder: Path) -> bool:
    files = {f"src/{name}": text for name, text in job.design.sources().items()}
    shutil.rmtree(folder, ignore_errors=True)
    write_files(folder, prefixed(files | proof_files(job.design), job.prefix))
    command = ["make", "--silent", "--keep-going", "-C", folder / "proofs", *job.targets]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    print(f"== {job.name}, in {folder}\n{done.stdout}", end="", flush=True)
    return done.returncode == 0


def main(folder: str, *names: str) -> int:
    chosen = [job for job in jobs() if not names or job.name in names]
    if unknown := set(names) - {job.name for job in chosen}:
        sys.exit(f"There is no case named {min(unknown)}.")
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        results = list(pool.map(lambda job: succeeds(job, Path(folder) / job.name), chosen))
    failed = [job.name for job, passed in zip(chosen, results, strict=True) if not passed]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{len(chosen) - len(failed)} of {len(chosen)} verifiers passed, in {seconds:.0f} CPU s.")
    if failed:
        print("Failed:", *failed)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
