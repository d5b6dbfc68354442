// Talks to the MCP Apps host, in JSON-RPC messages to the parent window.

const PROTOCOL_VERSION = "2026-01-26";
const METHOD_NOT_FOUND = -32601;
const pendingRequests = new Map();
let lastRequestId = 0;

/** What the host has said that it can do. */
export const hostCapabilities = {};

function post(message) {
  window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

export function askHost(method, params) {
  const id = ++lastRequestId;
  return new Promise((resolve, reject) => {
    pendingRequests.set(id, { resolve, reject });
    post({ id, method, params });
  });
}

export async function readJsonResource(uri) {
  const { contents } = await askHost("resources/read", { uri });
  return JSON.parse(contents[0].text);
}

/** Starts the session. `handlers` has a function for each method of the host that matters. */
export async function connectToHost(handlers) {
  const known = { ping() {}, "ui/notifications/host-context-changed": applyTheme, ...handlers };
  window.addEventListener("message", ({ source, data }) => {
    if (source === window.parent && data?.jsonrpc === "2.0") receive(data, known);
  });
  const host = await askHost("ui/initialize", {
    protocolVersion: PROTOCOL_VERSION,
    appInfo: { name: "Evident", version: document.documentElement.dataset.version },
    appCapabilities: { availableDisplayModes: ["inline"] },
  });
  Object.assign(hostCapabilities, host.hostCapabilities);
  applyTheme(host.hostContext ?? {});
  post({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(reportHeight).observe(document.body);
}

function receive({ id, method, params, result, error }, handlers) {
  if (method === undefined) {
    const request = pendingRequests.get(id);
    pendingRequests.delete(id);
    if (error) request?.reject(new Error(error.message));
    else request?.resolve(result);
    return;
  }
  const isKnown = Object.hasOwn(handlers, method);
  if (isKnown) handlers[method](params ?? {});
  if (id === undefined) return;
  const refusal = { code: METHOD_NOT_FOUND, message: `The viewer has no method ${method}.` };
  post(isKnown ? { id, result: {} } : { id, error: refusal });
}

/** A change of the host's context has only the fields that changed. */
function applyTheme({ theme, styles }) {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) {
    style.setProperty(name, value ?? "");
  }
}

function reportHeight() {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  post({ method: "ui/notifications/size-changed", params: { height } });
}
