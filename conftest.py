"""Keeps the tests and the docstrings' examples away from the ledger of whoever runs them."""

import sys
import uuid

import pytest

# The search for examples imports every module, and each of these exists for one kind of system.
collect_ignore = ["pqboot/keys/posix.py" if sys.platform == "win32" else "pqboot/keys/windows.py"]


@pytest.fixture(autouse=True, scope="session")
def state_of_the_session(tmp_path_factory):
    """For fixtures that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PQBOOT_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def state_folder(state_of_the_session, tmp_path_factory):
    """Each test has its own, since many sign with a fresh copy of one stored key."""
    folder = tmp_path_factory.getbasetemp() / "states" / uuid.uuid4().hex
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PQBOOT_STATE_DIR", str(folder))
        yield folder
