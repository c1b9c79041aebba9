import pytest

from exactprob import documents, set_time_limit


@pytest.fixture
def check(tmp_path):
    """Checks some Markdown, with time enough that a busy machine changes nothing."""

    def checked(text, name="notes.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        with set_time_limit(300):
            found = documents.check(tmp_path / name)
        assert "A fault in exactprob" not in found.text()
        return found

    return checked
