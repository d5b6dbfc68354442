"""The calls and characters that an agent spends over MCP, from a scan to the proof of a fix.

The agent is scripted. It scans with a question, reports a finding about a line of the
answer, saves a test, edits a copy of the site, verifies, and has its draft checked.
"""

import argparse
import html
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

import anyio
from mcp import Client, StdioServerParameters, types

from benchmarks.bench import ROOT, Json, fresh_evident, serving

_DEMO = ROOT / "daemon" / "tools" / "demo" / "site"
_ADDED = " (tax included)"


class CountedClient:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.calls: list[tuple[str, int]] = []

    async def call(self, tool: str, **arguments: object) -> Json:
        """Returns the result once its run has ended. Every call on the way is counted."""
        reply = await self._client.call_tool(tool, arguments)
        [text] = (block.text for block in reply.content if isinstance(block, types.TextContent))
        self.calls.append((tool, len(text)))
        result: Json = json.loads(text)
        if result["state"] == "running":
            return await self.call(result["next_tool"], run_id=result["run_id"])
        if reply.is_error and result["code"] != "quotes_ambiguous":
            raise SystemExit(f"{tool} failed: {text}")
        return result


async def play_loop(
    agent: CountedClient, url: str, folder: Path, question: str, follow_up: str
) -> None:
    scan = await agent.call("evident_scan", url=url, objective=question)
    run_id = scan["run_id"]
    passages = scan["buyer_questions"][0]["passages"]
    if follow_up:
        passages += (await agent.call("evident_ask", run_id=run_id, question=follow_up))["passages"]
    if not (editable := next(_list_editable_lines(passages, folder), None)):
        raise SystemExit("No line of the answer is in its file exactly once; ask another question.")
    step, line, file = editable

    finding = await _report(agent, run_id, {"step": step, "quote": line})
    [cited] = finding["citations"]
    criterion = {"step": cited["step"], "element": cited["element"], "expected_text": line + _ADDED}
    test = await agent.call(
        "evident_save_test",
        run_id=run_id,
        finding=finding["id"],
        criteria=[criterion],
        confirm=True,
    )
    source = _as_source(line)
    file.write_bytes(file.read_bytes().replace(source, _as_source(line + _ADDED)))
    verified = await agent.call("evident_verify", test_id=test["test_id"], change_context="Tax")
    draft = f"I reviewed {url}. I fixed the unclear tax wording. The saved test passed."
    proof = await agent.call("evident_proof", text=draft)
    print(f"The test {verified['outcome']}, and the proof is {proof['verdict']}.")


async def _report(agent: CountedClient, run_id: str, citation: Json) -> Json:
    finding = {
        "title": "The tax wording is unclear",
        "kind": "hypothesis",
        "check": "terms_at_decision",
        "change": "Say that tax is included.",
        "acceptance": "The line says so.",
        "citations": [citation],
    }
    review = {"summary": "A buyer cannot tell whether tax is included.", "findings": [finding]}
    result = await agent.call("evident_report", run_id=run_id, review=review)
    if rejected := result.get("rejected"):
        chosen = {"element": rejected[0]["candidates"][0]["element"]}
        return await _report(agent, run_id, citation | chosen)
    own: Json = next(each for each in result["findings"] if each["author"] == "host")
    return own


def _list_editable_lines(passages: list[Json], folder: Path) -> Iterator[tuple[int, str, Path]]:
    """Yields each rendered line that is a whole element, once, in its page's file."""
    for passage in passages:
        file = folder / unquote(urlsplit(passage["url"]).path).lstrip("/")
        file = file / "index.html" if file.is_dir() else file
        if passage["step"] is not None and file.is_file():
            for line in passage["quote"].splitlines():
                if file.read_bytes().count(_as_source(line)) == 1:
                    yield passage["step"], line, file


def _as_source(line: str) -> bytes:
    return f">{html.escape(line, quote=False)}<".encode()


async def measure(site: Path, question: str, follow_up: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(site, Path(scratch, "site")))
        with (
            serving(folder, "utf-8") as origin,
            fresh_evident(browser_enabled=True, local_origins=origin) as evident,
        ):
            arguments = ["-P", "-m", "evident.daemon.cli", "mcp"]
            server = StdioServerParameters(
                command=sys.executable, args=arguments, env=evident.environment
            )
            async with Client(server) as client:
                agent = CountedClient(client)
                await play_loop(agent, f"{origin}/", folder, question, follow_up)
    for tool, characters in agent.calls:
        print(f"{tool:<20}{characters:>7,}")
    print(f"{len(agent.calls)} calls, {sum(n for _, n in agent.calls):,} characters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", nargs="?", type=Path, default=_DEMO, help="a built site's folder")
    parser.add_argument("--question", default="How much does it cost?")
    parser.add_argument("--ask", default="", help="a second question, for evident_ask")
    given = parser.parse_args()
    anyio.run(measure, given.site, given.question, given.ask)


if __name__ == "__main__":
    main()
