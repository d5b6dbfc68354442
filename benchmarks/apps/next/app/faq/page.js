export const dynamic = "force-dynamic";

export default function Faq() {
  return (
    <>
      <h1>Questions</h1>
      <details>
        <summary>Can I pause?</summary>
        <p>Yes, for up to three months.</p>
      </details>
    </>
  );
}
