// A stand-in for the parts of Hermes Desktop's `@hermes/plugin-sdk` that Evident uses, written from
// its documentation. It runs in the dashboard's page, which has React and can reach the routes.
const { React, fetchJSON } = window.__HERMES_PLUGIN_SDK__;
const { createElement: h, createContext, useContext, useEffect, useState } = React;

function atom(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export const host = { state: { profile: atom("work") }, notify: ({ message }) => alert(message) };

export const useValue = (store) => React.useSyncExternalStore(store.listen, store.get);

export function useQuery({ queryKey, queryFn }) {
  const key = JSON.stringify(queryKey);
  const [results, setResults] = useState({});
  const keep = (result) => setResults((others) => ({ ...others, [key]: result }));
  const refetch = () =>
    queryFn().then(
      (data) => keep({ data }),
      (error) => keep({ error }),
    );
  useEffect(() => void refetch(), [key]);
  return { ...results[key], refetch };
}

export function Button({ size, variant, ...properties }) {
  const border = `1px solid ${variant === "ghost" ? "transparent" : "#555"}`;
  return h("button", { style: { padding: "2px 8px", border, borderRadius: 4 }, ...properties });
}

const OpenState = createContext();

export const Popover = ({ children }) => h(OpenState, { value: useState(false) }, children);

export function PopoverTrigger({ children }) {
  const [isOpen, setOpen] = useContext(OpenState);
  return React.cloneElement(children, { onClick: () => setOpen(!isOpen) });
}

export function PopoverContent({ children, style }) {
  const [isOpen] = useContext(OpenState);
  const above = { position: "absolute", right: 0, bottom: "100%", background: "inherit" };
  return isOpen && h("div", { role: "dialog", style: { ...above, ...style } }, children);
}

// Registers a plugin as Desktop does, and shows its item in a status bar.
export function loadPlugin(plugin) {
  const style = {
    position: "fixed",
    right: 8,
    bottom: 8,
    zIndex: 999,
    background: "#1e1e1e",
    color: "#ddd",
    textTransform: "none",
    "--ui-text-tertiary": "#999",
    "--ui-stroke-secondary": "#3a3a3a",
    "--ui-accent": "#6cf",
  };
  plugin.register({
    rest: (path, { method, body }) =>
      fetchJSON(`/api/plugins/${plugin.id}${path}?profile=${host.state.profile.get()}`, {
        method,
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(body),
      }),
    register({ area, render }) {
      const StatusBar = () => h("div", { "data-area": area, style }, render());
      window.__HERMES_PLUGINS__.registerSlot(plugin.id, "overlay", StatusBar);
    },
  });
}
