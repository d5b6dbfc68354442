from evident.daemon.generate_docs import derived_files


def test_derived_files_are_current():
    stale = [path.name for path, content in derived_files().items() if path.read_text() != content]
    assert stale == [], "run `python -m evident.daemon.generate_docs`"
