import { startCase } from "lodash-es";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import "./style.css";

function Pricing() {
  const [prices, setPrices] = useState(null);
  const [period, setPeriod] = useState("monthly");
  useEffect(() => {
    fetch(`${import.meta.env.VITE_API}/prices.json`).then((reply) => reply.json()).then(setPrices);
  }, []);
  return (
    <>
      <h1>Pricing</h1>
      {["monthly", "annual"].map((name) => (
        <button type="button" key={name} onClick={() => setPeriod(name)}>{startCase(name)}</button>
      ))}
      <h2>Pro</h2>
      <p>{prices ? `$${prices[period]} / month` : "Loading"}</p>
    </>
  );
}

const PAGES = {
  "/": <h1>Fresh tea, every month</h1>,
  "/pricing": <Pricing />,
  "/faq": (
    <details>
      <summary>Can I pause?</summary>
      <p>Yes, for up to three months.</p>
    </details>
  ),
};

function App() {
  const [path, setPath] = useState(location.pathname);
  const go = (event) => {
    event.preventDefault();
    history.pushState(null, "", event.target.href);
    setPath(location.pathname);
  };
  return (
    <>
      <nav>
        {Object.keys(PAGES).map((to) => (
          <a key={to} href={to} onClick={go}>{startCase(to) || "Home"} </a>
        ))}
      </nav>
      <main>{PAGES[path]}</main>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
