"""Truncating tool calls, on literals. The module is loaded alone, as the package needs Hermes."""

import json
import runpy

from evident.daemon.settings.paths import CODE

truncate_to_text = runpy.run_path(str(CODE / "hermes_plugin" / "truncate.py"))["truncate_to_text"]


def test_a_long_text_keeps_its_start_and_its_end():
    assert truncate_to_text(f"start{'-' * 100}: end", 10) == "start … : end"


def test_long_json_stays_valid_and_keeps_its_short_values():
    result = json.dumps({"output": "x" * 5000, "exit_code": 1, "error": None})
    truncated = json.loads(truncate_to_text(result, 400))
    assert (truncated["exit_code"], truncated["error"]) == (1, None)
    assert len(truncated["output"]) < 410


def test_a_result_with_a_picture_becomes_its_text():
    result = {"_multimodal": True, "content": [{"type": "image_url"}], "text_summary": "A page"}
    assert truncate_to_text(result, 400) == "A page"
