import base64
import os
import zlib

import pytest

from psrviz import InputError
from psrviz.pages.base.context import File, MissingFile
from psrviz.pages.base.domains import CARRIED
from psrviz.ui.store import Store, carrying

FILE = File("é (edit 1)", b"states: 2\0\xff")


def test_a_stored_file_is_seen_only_by_those_who_sent_it():
    store = Store()
    reference = store.put("owner", FILE)
    assert store.get("owner", reference) == FILE
    with pytest.raises(MissingFile):
        store.get("stranger", reference)
    assert store.put("stranger", FILE) == reference
    assert store.get("stranger", reference) == store.get("owner", reference)


def test_a_small_file_travels_in_its_reference():
    assert Store().get("anyone", carrying(FILE)) == FILE
    assert carrying(File("large", os.urandom(5000))) is None


def test_a_link_in_its_first_form_still_opens():
    assert Store().get("anyone", "text-eNrLZSguSSxJLbZSMAQAFqgDjQ") == File("m", b"states: 1")


@pytest.mark.parametrize(
    "reference",
    [
        carrying(FILE)[:-6],
        CARRIED + "é",
        CARRIED,
        CARRIED + base64.urlsafe_b64encode(zlib.compress(bytes(10**7))).decode(),
    ],
    ids=["cut short", "not base64", "empty", "too large unpacked"],
)
def test_a_damaged_link_gets_a_message(reference):
    with pytest.raises(InputError, match="damaged"):
        Store().get("anyone", reference)
