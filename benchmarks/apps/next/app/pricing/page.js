"use client";
import { useState } from "react";

export default function Pricing() {
  const [annual, setAnnual] = useState(false);
  return (
    <>
      <h1>Pricing</h1>
      <button type="button" onClick={() => setAnnual(false)}>Monthly</button>
      <button type="button" onClick={() => setAnnual(true)}>Annual</button>
      <h2>Pro</h2>
      <p>${annual ? 24 : 29} / month</p>
    </>
  );
}
