import sqlite3
from contextlib import closing

import pytest

from local_websearch.extract.document import Document
from local_websearch.store.docset import Docset, PackedPage
from local_websearch.store.snapshot import Origin


def test_the_source_is_stored_before_the_first_page_and_its_loss_is_damage(tmp_path):
    path, url = tmp_path / "lib.sqlite3", "https://a.test/"
    with closing(Docset(path, create=True)) as docset:
        docset.about.source = url
        with docset.writing_pages():
            docset.keep(url, Origin(url=url), PackedPage.of(Document("Kilns bake."), b"1", b""), may_be_copy=False)
    with closing(Docset(path)) as docset:
        assert docset.about.source == url
        docset.connection.execute("DELETE FROM about WHERE name = 'source'")
    with pytest.raises(sqlite3.DatabaseError):
        Docset(path)
