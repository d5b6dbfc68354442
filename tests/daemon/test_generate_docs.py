from evident.daemon.generate_docs import build_generated_files


def test_derived_files_are_current():
    stale = [
        path.name
        for path, content in build_generated_files().items()
        if path.read_text() != content
    ]
    assert stale == [], "run `python -m evident.daemon.generate_docs`"
