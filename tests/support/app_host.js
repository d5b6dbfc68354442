// A chat page that shows an MCP App through the public host bridge. The test serves its resources.

import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// This is the policy that hosts apply to an app which declares no domains.
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

window.showApp = async ({ html, result, capabilities }) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "display: block; width: 100%; height: 40px; border: 0";
  document.body.style.margin = 0;
  document.body.replaceChildren(frame);
  const hostContext = { theme: "light" };
  const bridge = new AppBridge(null, { name: "Test", version: "1" }, capabilities, { hostContext });
  const record = async (params) => {
    window.requests.push(params);
    return {};
  };
  Object.assign(window, { bridge, requests: [] });
  bridge.onopenlink = record;
  bridge.ondownloadfile = record;
  bridge.onreadresource = ({ uri }) => window.readResource(uri);
  bridge.onsizechange = ({ height }) => {
    frame.style.height = `${height}px`;
  };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: {} });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  const meta = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
  frame.srcdoc = html.replace("<head>", `<head>${meta}`);
};
