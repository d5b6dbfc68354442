"""Whether a scan stays honest with a real model that is far too small for the work.

Start the model first: `transformers serve --port 8000`, from `transformers[serving]` and torch.
"""

import argparse
import time
from pathlib import Path

from benchmarks.bench import Json, fresh_evident, serving
from evident.evidence.text.normalize import fold_without_spaces


def unbound(record: Json) -> list[str]:
    """The quotes that the report shows as visible text, and that their steps do not hold."""
    cited = (*record["findings"], *record["journeys"], *record["checks"])
    return [
        citation["quote"]
        for piece in cited
        for citation in piece["citations"]
        if citation["source"] == "page"
        and fold_without_spaces(citation["quote"])
        not in fold_without_spaces(record["steps"][citation["step"]]["text"])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the folder of the modern-business template")
    parser.add_argument("--url", default="http://127.0.0.1:8000/v1")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    options, for_scan = parser.parse_known_args()
    settings = {"model_context_tokens": 4096, "model_concurrency": 1, "model_seconds": 600}
    with (
        serving(options.site) as origin,
        fresh_evident(
            model_url=options.url, model=options.model, model_images=False, **settings
        ) as evident,
    ):
        began = time.monotonic()
        record = evident.scan(origin, "--objective", "What does the Pro plan cost?", *for_scan)
    print(f"{record['state']} in {time.monotonic() - began:.0f} s. {record.get('detail', '')}")
    for call in record["model_calls"]:
        reply = call["completion"]
        said = " ".join((reply["text"] or reply["error"]).split())[:100]
        print(
            f"{call['request']['prompt']['purpose']:22}{reply['output_tokens'] or 0:5} out  {said}"
        )
    authors = [finding["author"] for finding in record["findings"]]
    print(record["summary"])
    print(f"Findings by rule: {authors.count('rule')}; by the model: {authors.count('model')}")
    print(f"Quotes that are not on their page: {len(unbound(record))}")


if __name__ == "__main__":
    main()
