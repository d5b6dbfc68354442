// Shows the run that a tool's result names, and follows it until it ends.

import { button, paragraph } from "./elements.js";
import { connectToHost, hostCapabilities, readJsonResource } from "./host.js";
import { drawOutline } from "./outline.js";

const POLL_MILLISECONDS = 1500;
// This is the result that is being shown. Work for any other result stops.
let currentResult = null;

function show(...nodes) {
  document.querySelector("main").replaceChildren(...nodes.filter(Boolean));
}

/** Returns the tool's JSON. Some hosts pass on only the text. */
function readToolResult({ structuredContent, content }) {
  const text = content?.find((block) => block.type === "text")?.text;
  try {
    return structuredContent ?? JSON.parse(text);
  } catch {
    return { detail: text ?? "The host sent no result." };
  }
}

function describeResult({ summary, detail }) {
  return [summary && paragraph(summary, "lead"), detail && paragraph(detail, "warning")];
}

async function showResult(result) {
  currentResult = result;
  // A refused call and a rejected review have no summary, and no run to show.
  if (!(result.run_id && result.summary && hostCapabilities.serverResources)) {
    show(...describeResult(result));
    return;
  }
  try {
    await followRun(result);
  } catch (error) {
    if (result !== currentResult) return;
    show(
      ...describeResult(result),
      paragraph(`The run could not be read. ${error.message}`, "warning"),
      button("Try again", () => showResult(result)),
    );
  }
}

async function followRun(result) {
  const runUri = `evident://runs/${result.run_id}`;
  while (result === currentResult) {
    const outline = await readJsonResource(`${runUri}/view`);
    if (result === currentResult) show(...drawOutline(outline, runUri));
    if (!outline.is_running) return;
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

await connectToHost({
  "ui/notifications/tool-result": (params) => showResult(readToolResult(params)),
  "ui/notifications/tool-cancelled": () => showResult({ detail: "The call was cancelled." }),
  "ui/resource-teardown": () => {
    currentResult = null;
  },
});
